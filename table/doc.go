// Package table reads features from the files that people have,
// and writes tables of results. It knows nothing of ratings or jobs.
//
// A file's extension gives its format: .csv, .tsv, .txt, .xlsx, .jsonl and
// .parquet hold tables, and .npy, .npz and .mat hold arrays. What a column
// means is taken from its name and content; where that is ambiguous, the error
// lists the candidates and the option that chooses. docs/formats.md has the rules.
package table
