package entropy

// Result is what [Estimate] found.
type Result struct {
	Figures
	K     int     `json:"k"`
	Gamma float64 `json:"gamma"`
	// Approximate is set if the rows were too many for an exact neighbour search.
	Approximate bool `json:"approximate"`
	// Line is the published estimator, without calibration.
	Line Line `json:"line"`
	// Resampled is nil unless Options.Resampling asked for it.
	Resampled *Resampled `json:"resampled,omitempty"`
	// Scales gives the uncalibrated dimension from short distances to long ones.
	Scales []Scale `json:"scales"`
	// Groups has an entry for each label in Options.Groups, in order of
	// appearance. All their entropies are at SharedDimension.
	Groups          []Group `json:"groups,omitempty"`
	SharedDimension int     `json:"shared_dimension,omitempty"`
	// Notes says in sentences what was left out and what limits the figures.
	Notes []string `json:"notes,omitempty"`
}

// Figures describes one set of rows. The intervals are at 95%.
type Figures struct {
	Dimension     float64 `json:"dimension"`
	DimensionLow  float64 `json:"dimension_low"`
	DimensionHigh float64 `json:"dimension_high"`
	// EntropyBits is the Rényi entropy of order Alpha if the dimension is
	// EntropyDimension, and so is its interval. Multiplying the rows by s adds
	// EntropyDimension·log₂ s to it.
	EntropyBits      float64 `json:"entropy_bits"`
	EntropyLow       float64 `json:"entropy_low"`
	EntropyHigh      float64 `json:"entropy_high"`
	EntropyDimension int     `json:"entropy_dimension"`
	Alpha            float64 `json:"alpha"`
	// N counts the rows that were measured: all but the duplicates and outliers.
	N              int `json:"n"`
	Duplicates     int `json:"duplicates"`
	NearDuplicates int `json:"near_duplicates"`
	Outliers       int `json:"outliers"`
	// TwoNN and MLE are other estimators of the dimension, uncalibrated.
	// They are 0 where equal distances leave them undefined.
	TwoNN float64 `json:"twonn,omitempty"`
	MLE   float64 `json:"mle,omitempty"`
}

// Group is the rows with one label. It has either Figures or a Problem.
type Group struct {
	Name string `json:"name"`
	*Figures
	Problem string `json:"problem,omitempty"`
}

// Line is the least-squares line log Length = Slope·log Size + Intercept, in natural logarithms.
type Line struct {
	Sizes     []int     `json:"sizes"`
	Lengths   []float64 `json:"lengths"` // the mean graph length of subsets of each size
	Slope     float64   `json:"slope"`
	Intercept float64   `json:"intercept"`
	// Dimension is γ/(1 − Slope), or the most that the rows allow if that is less.
	Dimension float64 `json:"dimension"`
}

// Resampled holds means over the runs of the published procedure.
type Resampled struct {
	Dimension        float64 `json:"dimension"`
	RoundedDimension float64 `json:"rounded_dimension"`
	EntropyBits      float64 `json:"entropy_bits"`
}

// Scale is the dimension that the rows show at one typical edge length.
type Scale struct {
	Distance  float64 `json:"distance"`
	Dimension float64 `json:"dimension"`
}
