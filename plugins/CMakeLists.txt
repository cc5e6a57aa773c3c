add_subdirectory(compiler)
add_subdirectory(sdk)
add_subdirectory(cpu)
