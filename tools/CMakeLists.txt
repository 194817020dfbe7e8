# All of a tool but its main is a library, so that a fuzzer can link the parsers.
function(redjit_add_tool_library folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(redjit_tool_${folder} STATIC ${sources})
  target_include_directories(redjit_tool_${folder} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(redjit_tool_${folder} PUBLIC ${ARGN})
endfunction()

function(redjit_add_tool folder library)
  add_executable(jit-${folder} ${folder}/main.c)
  target_link_libraries(jit-${folder} PRIVATE ${library})
  if(REDJIT_INSTALL)
    install(TARGETS jit-${folder})
  endif()
endfunction()

redjit_add_tool_library(common redjit::redjit m)
# For shape/base/strides.h, which is a header alone. The tools link only the public library.
target_include_directories(redjit_tool_common PRIVATE ${PROJECT_SOURCE_DIR})
redjit_add_tool_library(run redjit_tool_common)
redjit_add_tool_library(bench redjit_tool_common)
if(REDJIT_OPENMP)
  target_link_libraries(redjit_tool_bench PRIVATE OpenMP::OpenMP_C)
endif()
# The roof is a yardstick, so it is the same in every kind of build.
set_source_files_properties(bench/roof.c PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")

redjit_add_tool(dump redjit_tool_common)
redjit_add_tool(run redjit_tool_run)
redjit_add_tool(bench redjit_tool_bench)
if(REDJIT_INSTALL)
  install(FILES bench/suite.tsv DESTINATION ${CMAKE_INSTALL_DATADIR}/redjit)
endif()
