cmake_minimum_required(VERSION 3.25)
project(App CXX)

find_package(Assay REQUIRED COMPONENTS core core_static)

add_executable(app app.cc)
target_link_libraries(app PRIVATE assay::core)

# The same, with the runtime linked in.
add_executable(app_static app.cc)
target_link_libraries(app_static PRIVATE assay::core_static)
