cmake_minimum_required(VERSION 3.22)
project(Kernels LANGUAGES CUDA)

find_package(Spillway REQUIRED)
add_library(kernels STATIC kernels.cu)
spillway_check(TARGET kernels MAX_REGS 128 BASELINE baseline.json SARIF kernels.sarif)

add_library(objects OBJECT kernels.cu)
spillway_check(objects SOURCES MAX_REGS 128)
