# Finds all that the build needs. Whatever is missing stops the configuration, with the name of its
# package, and not a link at the end of the build.

function(redjit_lacks what package)
  message(FATAL_ERROR "redjit needs ${what}. On Debian or Ubuntu, install ${package}. " ${ARGN})
endfunction()

# `library` is a path or a flag such as -lz. No verdict is cached, since the user will install it.
function(redjit_need_library library package)
  try_compile(links SOURCE_FROM_CONTENT main.c "int main(void) { return 0; }\n"
              LINK_LIBRARIES ${library} NO_CACHE)
  if(NOT links)
    redjit_lacks("to link ${library}, and cannot" ${package})
  endif()
endfunction()

find_package(Threads REQUIRED)

find_path(REDJIT_XXHASH_HEADERS xxhash.h)
if(NOT EXISTS ${REDJIT_XXHASH_HEADERS}/xxhash.h)
  redjit_lacks("the header xxhash.h" libxxhash-dev)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/LLVM.cmake)

if(REDJIT_OPENMP)
  find_package(OpenMP COMPONENTS C GLOBAL)
  if(NOT OpenMP_C_FOUND)
    # FindOpenMP would remember its failure after the package is installed.
    unset(OpenMP_C_FLAGS CACHE)
    unset(OpenMP_C_LIB_NAMES CACHE)
    string(REGEX MATCH "^[0-9]+" major ${CMAKE_C_COMPILER_VERSION})
    set(package libgcc-${major}-dev)
    if(CMAKE_C_COMPILER_ID MATCHES Clang)
      set(package libomp-${major}-dev)
    endif()
    redjit_lacks("the compiler's OpenMP" ${package} "Or set REDJIT_OPENMP to OFF.")
  endif()
  set(openmp_libraries ${OpenMP_C_LIBRARIES})
endif()

# What a program links beside the static library. CMakeLists.txt and runtime/CMakeLists.txt give the
# reasons for the linker's two flags.
set(REDJIT_SYSTEM_LIBRARIES ${llvm_libraries} ${openmp_libraries} ${CMAKE_THREAD_LIBS_INIT}
    ${CMAKE_DL_LIBS} m -Wl,--build-id -Wl,-z,now)

if(REDJIT_PYTHON)
  find_package(Python 3.11 COMPONENTS Interpreter Development.Module NumPy)
  if(NOT Python_Interpreter_FOUND)
    redjit_lacks("Python 3.11 or later" python3)
  elseif(NOT Python_Development.Module_FOUND)
    redjit_lacks("the headers of ${Python_EXECUTABLE}"
                 python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}-dev)
  elseif(NOT Python_NumPy_FOUND OR Python_NumPy_VERSION VERSION_LESS 2)
    message(FATAL_ERROR "redjit needs NumPy 2 to build. "
                        "Run: ${Python_EXECUTABLE} -m pip install 'numpy>=2'")
  endif()
endif()
