redjit_add_layer(redjit_runtime_layer)
target_include_directories(redjit_runtime_layer SYSTEM PRIVATE ${REDJIT_XXHASH_HEADERS})
target_link_libraries(redjit_runtime_layer PRIVATE Threads::Threads)

if(REDJIT_OPENMP)
  find_package(OpenMP REQUIRED COMPONENTS C GLOBAL)
  target_link_libraries(redjit_runtime_layer PRIVATE OpenMP::OpenMP_C)
endif()
