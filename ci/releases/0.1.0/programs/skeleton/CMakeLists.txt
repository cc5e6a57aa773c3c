# A backend to copy. Assay's docs/new-backend.md goes from here to a passing run.
cmake_minimum_required(VERSION 3.25)
project(Skeleton LANGUAGES CXX)

find_package(Assay REQUIRED COMPONENTS sdk host_jit)
assay_add_plugin(skeleton SOURCES backend.cc driver.cc LIBRARIES assay::host_jit)
