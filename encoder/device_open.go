package encoder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"facefold/internal/must"
)

// newCUDA is set in a build with the tag cuda.
var newCUDA func() (compute.Backend, error)

// CheckDevice says at once what the device lacks. Otherwise that shows when the first photo is embedded.
func (s Settings) CheckDevice() error {
	if s.Device != CUDA {
		return nil
	}
	_, err := openGPU()
	return err
}

// openGPU returns a back end that has multiplied two matrices, or says what is missing.
func openGPU() (compute.Backend, error) {
	if newCUDA == nil {
		return nil, errors.New("this build cannot use a GPU: " +
			"take the archive with cuda in its name, or run make build CUDA=1")
	}
	backend, err := newCUDA()
	if err != nil {
		return nil, startError(err)
	}
	wheels, err := checkGPU(backend.Description())
	if err != nil {
		return nil, err
	}
	if err := addLibraryFolders(foldersOf(wheels)); err != nil {
		return nil, err
	}
	// The back end loads cuBLAS at its first product, which would otherwise follow the download of the weights.
	if err := multiplyOnce(backend); err != nil {
		return nil, productError(err, wheels[0])
	}
	return backend, nil
}

// gpuError says what to do about the GPU, and offers the CPU.
func gpuError(format string, values ...any) error {
	return fmt.Errorf(format+", or use Settings.Device cpu", values...)
}

// startError words a failure to reach the GPU. It goes by the text, since the back end exports no errors.
func startError(cause error) error {
	switch {
	case strings.Contains(cause.Error(), "could not find CUDA driver library"):
		return gpuError("NVIDIA's driver was not found: install version 550 or newer")
	case strings.Contains(cause.Error(), "no CUDA-capable GPU"):
		return gpuError("NVIDIA's driver sees no GPU: check nvidia-smi and CUDA_VISIBLE_DEVICES")
	}
	return gpuError("NVIDIA's driver did not start (%w): install version 550 or newer", must.FirstLine(cause))
}

func productError(cause error, suitable cuBLASWheel) error {
	advice := "run pip install " + suitable.name + " in the active environment"
	switch {
	case strings.Contains(cause.Error(), "could not find cuBLAS"):
		return gpuError("cuBLAS was not found: %s", advice)
	case strings.Contains(cause.Error(), "cuBLAS"): // it may be newer than the driver
		return gpuError("cuBLAS did not start (%w): %s", cause, advice)
	}
	return runError(cause)
}

func runError(cause error) error {
	return gpuError("the GPU failed (%w): check with nvidia-smi that it has free memory", must.FirstLine(cause))
}

// gpuDescription matches "CUDA 13.0, Tesla T4 (sm_75", which gives the latest CUDA that the driver runs,
// the card's name and its compute capability.
var gpuDescription = regexp.MustCompile(`CUDA (\d+)\.(\d+), (.*) \(sm_(\d+)`)

// checkGPU takes the back end's description, and returns the wheels that suit the driver, the best first.
// The back end's kernels are for Turing cards, in version 8.4 of PTX, which came with CUDA 12.4 and driver 550.
func checkGPU(description string) ([]cuBLASWheel, error) {
	parts := gpuDescription.FindStringSubmatch(description)
	if parts == nil {
		return []cuBLASWheel{cuBLAS13, cuBLAS12}, nil // the first product will tell
	}
	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2])
	card := parts[3]
	capability, _ := strconv.Atoi(parts[4])
	switch {
	case capability < 75:
		const format = "the %s is too old, with compute capability %.1f: " +
			"choose a Turing card (7.5) or a newer one with CUDA_VISIBLE_DEVICES"
		return nil, gpuError(format, card, float64(capability)/10)
	case major < 12 || major == 12 && minor < 4:
		return nil, gpuError("NVIDIA's driver is too old, for CUDA %d.%d: install version 550 or newer", major, minor)
	case major == 12:
		return []cuBLASWheel{cuBLAS12}, nil
	}
	return []cuBLASWheel{cuBLAS13, cuBLAS12}, nil
}

// cuBLASWheel is one of NVIDIA's Python packages, and where under site-packages it puts its libraries.
type cuBLASWheel struct{ name, onLinux, onWindows string }

var (
	cuBLAS13 = cuBLASWheel{"nvidia-cublas", "nvidia/cu13/lib", "nvidia/cu13/bin/x86_64"}
	cuBLAS12 = cuBLASWheel{"nvidia-cublas-cu12", "nvidia/cublas/lib", "nvidia/cublas/bin"}
)

// foldersOf lists the folders in which the wheels are installed.
func foldersOf(wheels []cuBLASWheel) (folders []string) {
	for _, site := range sitePackages() {
		for _, wheel := range wheels {
			folder := filepath.Join(site, wheel.onLinux)
			if runtime.GOOS == "windows" {
				folder = filepath.Join(site, wheel.onWindows)
			}
			if _, err := os.Stat(folder); err == nil {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// sitePackages lists where pip may have put a package: beside facefold's own, or in the active environment.
func sitePackages() (sites []string) {
	if program, err := os.Executable(); err == nil {
		sites = append(sites, filepath.Join(program, "../../..")) // from site-packages/facefold/bin/facefold
	}
	for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
		root := os.Getenv(variable)
		if root == "" {
			continue
		}
		onLinux, _ := fs.Glob(os.DirFS(root), "lib/python*/site-packages")
		for _, site := range append(onLinux, "Lib/site-packages") {
			sites = append(sites, filepath.Join(root, site))
		}
	}
	return sites
}

// addLibraryFolders has the back end look in the folders, after any that the user has named.
// The environment is its only setting for that.
func addLibraryFolders(folders []string) error {
	variable := "GOMLX_CUDA_LIB_DIR"
	if runtime.GOOS == "windows" {
		variable = "PATH" // Windows does not look beside a DLL for those that it needs
	}
	all := filepath.SplitList(os.Getenv(variable))
	for _, folder := range folders {
		if !slices.Contains(all, folder) {
			all = append(all, folder)
		}
	}
	return os.Setenv(variable, strings.Join(all, string(filepath.ListSeparator)))
}

func multiplyOnce(backend compute.Backend) (err error) {
	defer must.Recover(&err)
	square := func(x *graph.Node) *graph.Node { return graph.MatMul(x, x) }
	const side = 64
	x := tensors.FromShape(shapes.Make(dtypes.Float32, side, side))
	return graph.MustNewExec1(backend, square).MustCall(x).FinalizeAll()
}
