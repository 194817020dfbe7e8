find_path(REDJIT_XXHASH_HEADERS xxhash.h REQUIRED)

redjit_add_layer(redjit_shape_layer)
target_include_directories(redjit_shape_layer SYSTEM PRIVATE ${REDJIT_XXHASH_HEADERS})
target_link_libraries(redjit_shape_layer PRIVATE m)
