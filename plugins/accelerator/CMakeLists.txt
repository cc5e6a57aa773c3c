add_library(assay_accelerator STATIC
  compiler_log.cc device.cc driver.cc host_budget.cc library.cc memory_pool.cc staging.cc)
target_link_libraries(assay_accelerator PUBLIC assay_sdk PRIVATE ${CMAKE_DL_LIBS})

assay_add_test(accelerator_test SOURCES accelerator_test.cc LIBRARIES assay_accelerator)
