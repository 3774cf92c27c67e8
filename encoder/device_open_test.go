package encoder

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"

	"facefold/internal/testkit"
)

// describedBackend is the CPU's, with a description in the words of CUDA's.
type describedBackend struct {
	compute.Backend
	driver, card string
}

func (b describedBackend) Description() string {
	return "Pure-Go CUDA backend (CUDA " + b.driver + ", " + b.card + ", 15 GiB, 40 SMs))"
}

func describedAs(driver, card string) compute.Backend {
	return describedBackend{testkit.Must(gobackend.New("no_probe")), driver, card}
}

func TestWhatAGPULacksIsNamed(t *testing.T) {
	for _, c := range []struct {
		backend compute.Backend
		cause   error
		want    string
	}{
		{nil, errors.New("could not find CUDA driver library (tried: libcuda.so.1)\n more"), "error: not found…550…cpu"},
		{nil, errors.New("no CUDA-capable GPU detected during cuInit"), "error: no GPU…CUDA_VISIBLE_DEVICES"},
		{nil, errors.New("cuInit failed"), "error: cuInit failed…550"},
		{describedAs("12.2", "Tesla T4 (sm_75"), nil, "error: driver is too old…12.2…550"},
		{describedAs("11.8", "Tesla T4 (sm_75"), nil, "error: driver is too old"},
		{describedAs("12.2", "Tesla V100 (sm_70"), nil, "error: Tesla V100 is too old…7.0…Turing"},
		{describedAs("12.4", "Tesla T4 (sm_75"), nil, ""},
		{describedAs("12.10", "Tesla T4 (sm_75"), nil, ""},
		{describedAs("13.0", "RTX 5090 (sm_120"), nil, ""},
	} {
		useAsGPU(t, c.backend, c.cause)
		_, err := openGPU()
		testkit.Check(t, c.want, func() string { return "" }, err)
	}
	missing := errors.New(`backend "cuda": loading cuBLAS: could not find cuBLAS library`)
	testkit.Check(t, "error: pip install nvidia-cublas-cu12", func() string { return "" }, productError(missing, cuBLAS12))
}

func TestTheWheelsThatSuitTheDriverAreFound(t *testing.T) {
	environment := filepath.Join(t.TempDir(), "my [env]")
	variable, site := "GOMLX_CUDA_LIB_DIR", filepath.Join(environment, "lib/python3.15/site-packages")
	of13, of12 := filepath.Join(site, "nvidia/cu13/lib"), filepath.Join(site, "nvidia/cublas/lib")
	if runtime.GOOS == "windows" {
		variable, site = "PATH", filepath.Join(environment, "Lib/site-packages")
		of13, of12 = filepath.Join(site, "nvidia/cu13/bin/x86_64"), filepath.Join(site, "nvidia/cublas/bin")
	}
	testkit.Must(0, errors.Join(os.MkdirAll(of13, 0o777), os.MkdirAll(of12, 0o777)))
	t.Setenv("VIRTUAL_ENV", environment)
	t.Setenv("CONDA_PREFIX", "")
	for driver, want := range map[string][]string{"13.0": {"own", of13, of12}, "12.8": {"own", of12}} {
		t.Setenv(variable, "own")
		useAsGPU(t, describedAs(driver, "Tesla T4 (sm_75"), nil)
		testkit.Must(openGPU())
		testkit.Must(openGPU())
		if got := os.Getenv(variable); got != strings.Join(want, string(filepath.ListSeparator)) {
			t.Errorf("CUDA %s looks in %s", driver, got)
		}
	}
}
