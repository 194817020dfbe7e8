redjit_add_layer(redjit_runtime_layer)
target_include_directories(redjit_runtime_layer SYSTEM PRIVATE ${REDJIT_XXHASH_HEADERS})
target_link_libraries(redjit_runtime_layer PRIVATE Threads::Threads m)

if(REDJIT_OPENMP)
  target_link_libraries(redjit_runtime_layer PRIVATE OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
  # Bound on first use, OpenMP's functions could come from two libraries: one that was there when
  # redjit was loaded, and one that a neighbour has loaded since.
  target_link_options(redjit_runtime_layer INTERFACE LINKER:-z,now)
endif()
