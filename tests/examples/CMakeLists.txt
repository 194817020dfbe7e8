# These use the public headers and libraries alone, as a user's program does.
add_executable(example_inference_runtime inference_runtime.c allocations.c)
target_link_libraries(example_inference_runtime PRIVATE redjit::redjit m)
add_test(NAME example_inference_runtime
         COMMAND example_inference_runtime ${CMAKE_CURRENT_SOURCE_DIR}/model.ops)

add_executable(example_shapes_only shapes_only.c)
target_link_libraries(example_shapes_only PRIVATE redjit::shape)
add_test(NAME example_shapes_only COMMAND example_shapes_only)

# The program in docs/streams.md prints what the page says that it does.
set(page_file ${PROJECT_SOURCE_DIR}/docs/streams.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_file})
file(READ ${page_file} page)
string(REGEX MATCH "```c\n([^`]*)```\n\nIt prints `([^`]*)`" example "${page}")
set(program "${CMAKE_MATCH_1}")
set(printed "${CMAKE_MATCH_2}")
file(CONFIGURE OUTPUT streams.c CONTENT "@program@" @ONLY)
add_executable(example_streams ${CMAKE_CURRENT_BINARY_DIR}/streams.c)
target_link_libraries(example_streams PRIVATE redjit::redjit)
add_test(NAME example_streams COMMAND example_streams)
set_tests_properties(example_streams PROPERTIES PASS_REGULAR_EXPRESSION "^${printed}\n$")
