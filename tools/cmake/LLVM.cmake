# Defines redjit_llvm. Asks llvm-config, since LLVM's own CMake package needs a C++ compiler.
set(REDJIT_LLVM_CONFIG llvm-config-19 CACHE STRING "The name or path of LLVM's llvm-config")
set(REDJIT_LLVM_PACKAGE llvm-19-dev)

# It fails if the libraries that it is asked for are not installed.
function(redjit_ask_llvm answer)
  execute_process(COMMAND ${REDJIT_LLVM_CONFIG} ${ARGN} RESULT_VARIABLE failed
                  OUTPUT_VARIABLE text ERROR_VARIABLE complaints)
  if(failed)
    list(JOIN ARGN " " question)
    string(REGEX MATCH "^[^\n]+" cause "${complaints}${failed}")
    redjit_lacks("LLVM, but `${REDJIT_LLVM_CONFIG} ${question}` failed: ${cause}"
                 ${REDJIT_LLVM_PACKAGE} "For another LLVM, set REDJIT_LLVM_CONFIG.")
  endif()
  separate_arguments(words UNIX_COMMAND "${text}")
  set(${answer} ${words} PARENT_SCOPE)
endfunction()

# LLVM's static libraries use these, but its package does not install them all.
function(redjit_need_llvm_system_libraries)
  set(package_of_z zlib1g-dev)
  set(package_of_tinfo libncurses-dev)
  set(package_of_stdc++ g++)
  foreach(library IN LISTS ARGN)
    get_filename_component(name ${library} NAME_WE)
    string(REGEX REPLACE "^(-l|lib)" "" name ${name})
    if(name MATCHES "^(rt|dl|m|pthread)$") # parts of the C library
      continue()
    elseif(DEFINED package_of_${name})
      redjit_need_library(${library} ${package_of_${name}})
    else()
      redjit_need_library(${library} lib${name}-dev)
    endif()
  endforeach()
endfunction()

redjit_ask_llvm(llvm_version --version)
string(REGEX REPLACE "^([0-9]+).*" "llvm-\\1-dev" REDJIT_LLVM_PACKAGE ${llvm_version})

redjit_ask_llvm(REDJIT_LLVM_HEADERS --includedir)
if(NOT EXISTS ${REDJIT_LLVM_HEADERS}/llvm-c/Core.h)
  redjit_lacks("LLVM's headers in ${REDJIT_LLVM_HEADERS}" ${REDJIT_LLVM_PACKAGE})
endif()

set(llvm_components passes x86 aarch64)
if(REDJIT_TESTS)
  list(APPEND llvm_components orcjit)
endif()
if(REDJIT_STATIC_LLVM)
  redjit_ask_llvm(llvm_libraries --link-static --libfiles ${llvm_components})
  redjit_ask_llvm(llvm_system_libraries --link-static --system-libs ${llvm_components})
  redjit_need_llvm_system_libraries(${llvm_system_libraries} -lstdc++)
  list(APPEND llvm_libraries ${llvm_system_libraries} stdc++)
else()
  redjit_ask_llvm(llvm_libraries --link-shared --libfiles ${llvm_components})
  redjit_need_library("${llvm_libraries}" ${REDJIT_LLVM_PACKAGE})
endif()

add_library(redjit_llvm INTERFACE IMPORTED GLOBAL)
target_include_directories(redjit_llvm INTERFACE ${REDJIT_LLVM_HEADERS})
target_link_libraries(redjit_llvm INTERFACE ${llvm_libraries})
