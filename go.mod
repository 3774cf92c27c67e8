module facefold

go 1.27.3

require (
	github.com/fxamacker/cbor/v2 v2.10.0
	pgregory.net/rapid v1.3.0
)

require github.com/x448/float16 v0.8.4 // indirect
