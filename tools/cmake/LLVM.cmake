# Defines redjit_llvm. Asks llvm-config, since LLVM's own CMake package needs a C++ compiler.
set(REDJIT_LLVM_CONFIG llvm-config-19 CACHE STRING "The name or path of LLVM's llvm-config")

function(redjit_ask_llvm answer)
  execute_process(COMMAND ${REDJIT_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE text RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "${REDJIT_LLVM_CONFIG} failed: ${failed}. "
                        "Install llvm-19-dev, or set REDJIT_LLVM_CONFIG.")
  endif()
  separate_arguments(words UNIX_COMMAND "${text}")
  set(${answer} ${words} PARENT_SCOPE)
endfunction()

set(llvm_components orcjit passes x86 aarch64)
if(REDJIT_STATIC_LLVM)
  redjit_ask_llvm(llvm_libraries --link-static --libfiles ${llvm_components})
  redjit_ask_llvm(llvm_system_libraries --link-static --system-libs ${llvm_components})
  list(APPEND llvm_libraries ${llvm_system_libraries} stdc++)
else()
  redjit_ask_llvm(llvm_libraries --link-shared --libfiles ${llvm_components})
endif()
redjit_ask_llvm(llvm_headers --includedir)

add_library(redjit_llvm INTERFACE IMPORTED GLOBAL)
target_include_directories(redjit_llvm INTERFACE ${llvm_headers})
target_link_libraries(redjit_llvm INTERFACE ${llvm_libraries})
