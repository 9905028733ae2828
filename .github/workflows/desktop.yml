# Builds, tests and packages natively on each desktop system. This workflow has not run yet: only actionlint has read it.
name: Desktop

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-24.04
            googletest: sudo apt-get update && sudo apt-get install -y libgtest-dev
            package: scripts/package
          - os: macos-15
            googletest: brew install googletest
            package: cmake --build build --target orrery_package
          - os: windows-2025
            googletest: vcpkg install gtest:x64-windows-static-md
            options: -DCMAKE_PREFIX_PATH=C:/vcpkg/installed/x64-windows-static-md
            package: cmake --build build --config Release --target orrery_package
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust and GoogleTest
        run: |
          rustup default stable
          ${{ matrix.googletest }}
      - name: Rust tests
        run: cargo test --locked --all-features
      - name: The generated headers are current
        run: scripts/headers --check
      - name: C++ tests, the scenario's pinned hash among them
        run: |
          cmake -B build -DCMAKE_REQUIRE_FIND_PACKAGE_GTest=ON ${{ matrix.options }}
          cmake --build build --config Release --parallel 4
          ctest --test-dir build --build-config Release --no-tests=error --output-on-failure
      - name: Package
        run: ${{ matrix.package }}
      - name: Use the SDK from another project
        run: |
          cmake -S cpp_tests/package/consumer -B consumer -DCMAKE_PREFIX_PATH="$PWD/build/package/sdk"
          cmake --build consumer --config Release
          ctest --test-dir consumer --build-config Release --no-tests=error --output-on-failure
      - uses: actions/upload-artifact@v4
        with:
          name: package-${{ matrix.os }}
          path: build/package
