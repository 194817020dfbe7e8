redjit_add_layer(redjit_jit_layer)
target_link_libraries(redjit_jit_layer PUBLIC redjit_llvm PRIVATE Threads::Threads m)
