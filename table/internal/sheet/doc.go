// Package sheet reads and writes files of rows and cells: delimited text, Excel
// workbooks, JSON Lines and Parquet. It finds the header and reads numbers as
// people write them; what the columns mean is left to its caller.
package sheet
