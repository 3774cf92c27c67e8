package photo

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"sync"
	_ "unsafe" // for go:linkname

	_ "github.com/gen2brain/avif" // for its build of libavif
	_ "github.com/gen2brain/heic" // for its build of libheif
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"facefold/internal/must"
)

// These modules' Go wrappers free the pixels before they return them, so their WebAssembly is called directly.

//go:linkname libheif github.com/gen2brain/heic.heifWasm
var libheif []byte

//go:linkname libavif github.com/gen2brain/avif.decodeWasm
var libavif []byte

// A codec starts an instance that has a memory of its own. Failures are panics, which [Decode] turns into errors.
type codec func() instance

func newCodec(compressed *[]byte) codec {
	ctx := context.Background()
	compile := sync.OnceValues(func() (wazero.Runtime, wazero.CompiledModule) {
		runtime := wazero.NewRuntime(ctx)
		wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
		return runtime, must.Get(runtime.CompileModule(ctx, must.Get(io.ReadAll(must.Get(gzip.NewReader(bytes.NewReader(*compressed)))))))
	})
	return func() instance {
		runtime, code := compile()
		return instance{must.Get(runtime.InstantiateModule(ctx, code, wazero.NewModuleConfig().WithName("")))}
	}
}

type instance struct{ api.Module }

// call runs a function for which 0 means failure.
func (m instance) call(name string, args ...uint64) uint64 {
	result := must.Get(m.ExportedFunction(name).Call(context.Background(), args...))[0]
	if result == 0 {
		panic(errors.New("the decoder refused it"))
	}
	return result
}

// store returns the address of a copy of data.
func (m instance) store(data []byte) uint64 {
	address := m.call("malloc", uint64(len(data)))
	copy(m.bytes(address, len(data)), data)
	return address
}

// bytes is a view of the instance's memory. It outlives the instance, but not another call.
func (m instance) bytes(address uint64, size int) []byte {
	view, _ := m.Memory().Read(uint32(address), uint32(size))
	return view[:size]
}

func (m instance) number(address uint64) int {
	value, _ := m.Memory().ReadUint32Le(uint32(address))
	return int(value)
}

func (m instance) close() { must.Succeed(m.Close(context.Background())) }
