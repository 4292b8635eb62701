name: spillway
channels:
  - conda-forge
dependencies:
  # Compiler and build tools
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake
  - ninja
  - ccache
  - mold
  - patchelf
  - clang-tools=22
  - clang-22  # for the built-in headers that clang-tidy needs
  - shellcheck
  - pip  # downloads the CUDA grammar of tree-sitter
  # The window
  - qt6-main=6.8
  - qt6-charts=6.8
  - qt6-wayland=6.8
  - libgl-devel
  - font-ttf-dejavu-sans-mono
  - font-ttf-source-code-pro
  # CUDA
  - cuda-version=13.0
  - cuda-nvrtc-dev
  - cuda-cudart-dev
  - cuda-cccl
  - cuda-nvcc
  - cuda-nvdisasm
  - cuda-cuobjdump
  # Libraries
  - cli11
  - libboost-headers
  - nlohmann_json
  - tomlplusplus
  - libiconv
  - muparser
  - eigen=3.4
  - xxhash
  - libtree-sitter=0.25
  - zstd-static
  - gtest
  - gmock
  - rapidcheck
  # Each in the folder named beside it, as no version of them goes with CUDA 13.0
  - cuda-nvml-dev=13.1  # nvml
  - cuda-cupti-dev=12.9  # cupti
  - cuda-cupti=13.1  # cupti-libraries
  - cuda-cupti-dev=13.1  # cupti-libraries
  # In a folder too, with a Python that they all support. mcp is the Model Context Protocol's own client, for a test
  - python=3.12  # python-tools
  - ruff  # python-tools
  - mypy  # python-tools
  - mcp  # python-tools
  # Headers only: ./dev installs these without the libraries that they depend on (2 MB instead of 1 GB)
  - libcublas-dev
  - libcufft-dev
  - libcurand-dev
  - libcusolver-dev
  - libcusparse-dev
  - cuda-nvtx-dev
  - cuda-profiler-api
  - libglu
  - freeglut
