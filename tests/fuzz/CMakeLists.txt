# The fuzz targets. Each is a test on the inputs of fixed.py; or, with the REDJIT_FUZZ that a timed
# `run` sets, a libFuzzer program.
if(NOT REDJIT_TOOLS)
  return()
endif()

find_program(REDJIT_FUZZ_PYTHON python3 REQUIRED)

set(npy_uses redjit_tool_run)
set(suite_uses redjit_tool_bench)
set(arguments_uses redjit_tool_common)
set(op_text_uses redjit_shape_layer m)
set(plan_uses redjit_shape_layer m)
set(state_uses redjit_internal)
set(folder_uses redjit_internal)

set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
set(watched redjit_shape_layer redjit_runtime_layer
            redjit_tool_common redjit_tool_run redjit_tool_bench)

foreach(name IN ITEMS npy op_text suite state arguments plan folder)
  file(GLOB sources CONFIGURE_DEPENDS ${name}.c ${name}_*.c)
  add_executable(fuzz_${name} ${sources})
  if(REDJIT_FUZZ)
    target_link_options(fuzz_${name} PRIVATE ${sanitizers} -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE replay.c)
    add_test(NAME fuzz_${name} COMMAND ${REDJIT_FUZZ_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/fixed.py
                                       ${name} $<TARGET_FILE:fuzz_${name}>)
  endif()
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz_${name} PRIVATE ${${name}_uses})
  list(APPEND watched fuzz_${name})
endforeach()
target_include_directories(fuzz_state SYSTEM PRIVATE ${REDJIT_XXHASH_HEADERS})

# No target compiles a kernel, so jit/ is built the quickest way and only linked.
if(REDJIT_FUZZ)
  foreach(target IN LISTS watched)
    target_compile_options(${target} PRIVATE -O1 -gline-tables-only ${sanitizers})
  endforeach()
  # Tracing the comparisons of the search for a panel would take most of the time, and guide nothing.
  set(searches vector/packing.c vector/window.c schedule/copy/panel.c schedule/reduce/cost.c
               schedule/reduce/fold.c schedule/reduce/panel.c schedule/reduce/tally_cost.c)
  list(TRANSFORM searches PREPEND ${PROJECT_SOURCE_DIR}/shape/)
  set_source_files_properties(${searches} TARGET_DIRECTORY redjit_shape_layer
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
endif()
