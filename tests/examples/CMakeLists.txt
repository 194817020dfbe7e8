# These use the public headers and libraries alone, as a user's program does.
add_executable(example_inference_runtime inference_runtime.c allocations.c)
target_link_libraries(example_inference_runtime PRIVATE redjit::redjit Threads::Threads m)
add_test(NAME example_inference_runtime
         COMMAND example_inference_runtime ${CMAKE_CURRENT_SOURCE_DIR}/model.ops)

add_executable(example_shapes_only shapes_only.c)
target_link_libraries(example_shapes_only PRIVATE redjit::shape)
add_test(NAME example_shapes_only COMMAND example_shapes_only)
