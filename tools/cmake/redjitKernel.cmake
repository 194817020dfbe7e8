# redjit_add_kernel(<target> SYMBOL <name> [PARALLEL_SYMBOL <name>] CPU <cpu>
#                   REQUEST <jit-dump's arguments>...)
#
# Generates a kernel at build time and links it into <target>, whose sources include "<name>.h".
# A ? in the request makes the kernel flexible. PARALLEL_SYMBOL adds a function that uses threads.
# REDJIT_JIT_DUMP, if set, is the path of the jit-dump to run.
function(redjit_add_kernel target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SYMBOL;PARALLEL_SYMBOL;CPU" REQUEST)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "redjit_add_kernel: ${arg_UNPARSED_ARGUMENTS} should follow REQUEST")
  endif()
  foreach(keyword SYMBOL CPU REQUEST)
    if(NOT DEFINED arg_${keyword})
      message(FATAL_ERROR "redjit_add_kernel: ${keyword} is missing")
    endif()
  endforeach()
  # The name becomes part of paths before jit-dump sees it.
  if(NOT arg_SYMBOL MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "redjit_add_kernel: SYMBOL is \"${arg_SYMBOL}\", which is no C identifier")
  endif()

  get_property(jit_dump GLOBAL PROPERTY REDJIT_INSTALLED_JIT_DUMP)
  if(REDJIT_JIT_DUMP)
    set(jit_dump "${REDJIT_JIT_DUMP}")
  elseif(TARGET jit-dump AND NOT CMAKE_CROSSCOMPILING) # redjit is a part of this build
    set(jit_dump jit-dump)
  endif()
  if(NOT TARGET "${jit_dump}" AND NOT EXISTS "${jit_dump}")
    message(FATAL_ERROR "redjit_add_kernel: there is no jit-dump at \"${jit_dump}\" that runs here. "
                        "Build or install redjit with its tools, or set REDJIT_JIT_DUMP.")
  endif()

  # VERBATIM leaves a ? unquoted, for the shell to match against files. A space makes it quote.
  string(REGEX REPLACE ";([][0-9xX,+-]*[?][][0-9xX,?+-]*)(;|$)" ";\\1 \\2"
         arg_REQUEST "${arg_REQUEST}")

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/redjit_kernels/${target}")
  set(object "${folder}/${arg_SYMBOL}.o")
  set(header "${folder}/${arg_SYMBOL}.h")
  set(flags --cpu "${arg_CPU}" --symbol "${arg_SYMBOL}")
  if(DEFINED arg_PARALLEL_SYMBOL)
    list(APPEND flags --parallel-symbol "${arg_PARALLEL_SYMBOL}")
  endif()
  add_custom_command(
    OUTPUT "${object}" "${header}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${jit_dump}" ${arg_REQUEST} ${flags} --emit obj -o "${object}"
    COMMAND "${jit_dump}" ${arg_REQUEST} ${flags} --emit header -o "${header}"
    DEPENDS "${jit_dump}"
    COMMENT "Generating the kernel ${arg_SYMBOL} for ${arg_CPU}"
    VERBATIM)

  # A rule is known only in its own directory, and <target> may belong to another.
  add_custom_target(redjit_kernel.${target}.${arg_SYMBOL} DEPENDS "${object}" "${header}")
  add_dependencies(${target} redjit_kernel.${target}.${arg_SYMBOL})
  set_source_files_properties("${object}" TARGET_DIRECTORY ${target}
                              PROPERTIES GENERATED ON EXTERNAL_OBJECT ON)
  target_sources(${target} PRIVATE "${object}")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
