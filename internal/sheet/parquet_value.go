package sheet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/x448/float16"
)

// numberReader returns nil for a type that is not a number.
func numberReader(t parquet.Type) func(parquet.Value) float64 {
	var precision, scale int
	name := t.String()
	if _, err := fmt.Sscanf(name, "DECIMAL(%d,%d)", &precision, &scale); err == nil {
		return func(v parquet.Value) float64 { return unscaled(v) / math.Pow10(scale) }
	}
	switch kind, unsigned := t.Kind(), strings.HasSuffix(name, ",false)"); {
	case strings.HasPrefix(name, "TIME") || name == "DATE":
		return nil
	case kind == parquet.Float:
		return func(v parquet.Value) float64 { return float64(v.Float()) }
	case kind == parquet.Double:
		return parquet.Value.Double
	case kind == parquet.Int32 && unsigned:
		return func(v parquet.Value) float64 { return float64(v.Uint32()) }
	case kind == parquet.Int64 && unsigned:
		return func(v parquet.Value) float64 { return float64(v.Uint64()) }
	case kind == parquet.Int32 || kind == parquet.Int64 || kind == parquet.Boolean:
		return unscaled
	case kind == parquet.FixedLenByteArray && t.Length() == 2:
		return func(v parquet.Value) float64 {
			return float64(float16.Frombits(binary.LittleEndian.Uint16(v.ByteArray())).Float32())
		}
	}
	return nil
}

// unscaled reads an integer, which a decimal may hold as big-endian bytes.
func unscaled(v parquet.Value) float64 {
	switch v.Kind() {
	case parquet.Int32:
		return float64(v.Int32())
	case parquet.Int64, parquet.Boolean:
		return float64(v.Int64())
	}
	digits := v.ByteArray()
	whole := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	value, _ := whole.Float64()
	return value
}

// FitsFloat32 tells whether float32 holds every value of the column's type exactly.
func (c *ParquetColumn) FitsFloat32() bool {
	return c.leaf.Type().Kind() == parquet.Float || c.leaf.Type().Length() == 2 && c.number != nil
}

func (c *ParquetColumn) text(v parquet.Value) string {
	const maxText = 1 << 16
	switch kind := v.Kind(); {
	case v.IsNull():
		return ""
	case kind == parquet.Int64 && c.number != nil && c.number(v) == float64(v.Int64()):
		return strconv.FormatInt(v.Int64(), 10) // float64 would round a long id
	case c.number != nil && c.FitsFloat32():
		return string(AppendNumber(nil, c.number(v), 32))
	case c.number != nil:
		return FormatNumber(c.number(v))
	case kind != parquet.ByteArray && kind != parquet.FixedLenByteArray:
		return "time " + v.String()
	case len(v.ByteArray()) > maxText:
		return "(data)"
	case c.leaf.Type().LogicalType() == nil && !utf8.Valid(v.ByteArray()) || kind == parquet.FixedLenByteArray:
		return fmt.Sprintf("%x", v.ByteArray()[:min(len(v.ByteArray()), 32)])
	}
	return string(v.ByteArray())
}
