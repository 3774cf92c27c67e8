BENCH_PYTHON ?= .tools/bench/bin/python

.PHONY: bench
bench: build $(filter .tools/%,$(BENCH_PYTHON:bin/python=ready))
	go build -o .tools/ ./bench/library
	$(BENCH_PYTHON) bench/main.py $(ROWS)

# ONNX Runtime has no build for the newest Python, so the peers run on the one in bench/.python-version.
.tools/bench/ready: bench/requirements.txt
	cd bench && python$$(cat .python-version) -m venv ../$(@D)
	$(@D)/bin/pip install --quiet -r $<
	touch $@

# PyPI's PyTorch for Linux is the CUDA build, several gigabytes larger than conda-forge's.
.tools/torch/ready:
	if command -v micromamba; then micromamba create --yes --quiet -p $(CURDIR)/$(@D) -c conda-forge python=3.12 pip pytorch-cpu=2.13.0 timm; \
	else python3 -m venv $(@D) && $(@D)/bin/pip install --quiet torch==2.13.0 timm; fi
	$(@D)/bin/pip install --quiet transformers==5.27.1 pillow==13.0.0 onnx==1.24.0 onnxruntime==1.32.0 openvino==2026.5.1 pillow-heif==1.9.0 imagededup==0.3.3.post2 pandas
	touch $@
