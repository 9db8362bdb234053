# mpdata_instrument(TARGET [RECORD] [FIELDS])
# mpdata_optimize(TARGET PROFILE FILE.mpd [AUDIT] [NO_ALLOCATOR] [STATIC])
#
# Both apply to the target's own sources, so call them for each library that allocates, too.

function(_mpdata_clang_release out)
  foreach(language CXX C)
    if(CMAKE_${language}_COMPILER_ID STREQUAL Clang)
      string(REGEX MATCH "^[0-9]+" release ${CMAKE_${language}_COMPILER_VERSION})
      set(${out} ${release} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "MemProf needs clang; configure a new build directory with CXX=clang++")
endfunction()

# Sets `out` to one option, which keeps CMake from dropping a repeated -mllvm.
function(_mpdata_flags out)
  _mpdata_clang_release(release)
  get_target_property(mpdata mpdata::tool LOCATION)
  execute_process(COMMAND ${mpdata} flags ${ARGN} --for-clang ${release} RESULT_VARIABLE failed
                  OUTPUT_VARIABLE flags ERROR_VARIABLE cause OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(failed)
    message(FATAL_ERROR "${cause}")
  endif()
  # Other messages, such as that the profile is not written yet, do not apply here.
  get_property(has_warned GLOBAL PROPERTY _mpdata_lacks_plugin)
  if(NOT has_warned AND cause MATCHES "this mpdata has no plug-in[^;]*")
    message(WARNING "${CMAKE_MATCH_0}; build mpdata with the LLVM of this clang")
    set_property(GLOBAL PROPERTY _mpdata_lacks_plugin TRUE)
  endif()
  set(${out} "SHELL:${flags}" PARENT_SCOPE)
endfunction()

# A library hands its link flags on: the runtime and the allocator must be the program's own.
function(_mpdata_apply target compile_flags link_flags)
  target_compile_options(${target} PRIVATE
    "$<$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>:${compile_flags}>")
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    target_link_options(${target} INTERFACE "${link_flags}")
  else()
    target_link_options(${target} PUBLIC "${link_flags}")
  endif()
endfunction()

function(mpdata_instrument target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "FIELDS;RECORD" "" "")
  if(ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: mpdata_instrument(TARGET [RECORD] [FIELDS])")
  endif()
  string(TOLOWER --fields=${ARG_FIELDS} fields)
  string(TOLOWER --record=${ARG_RECORD} record)
  _mpdata_flags(flags instrument ${fields} ${record})
  _mpdata_apply(${target} "${flags}" "${flags}")
endfunction()

function(mpdata_optimize target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "AUDIT;NO_ALLOCATOR;STATIC" PROFILE "")
  if(NOT ARG_PROFILE OR ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR
            "usage: mpdata_optimize(TARGET PROFILE FILE.mpd [AUDIT] [NO_ALLOCATOR] [STATIC])")
  endif()
  get_filename_component(profile ${ARG_PROFILE} ABSOLUTE)
  set(tuned ${CMAKE_CURRENT_BINARY_DIR}/${target}.memprofdata)
  _mpdata_clang_release(release)
  add_custom_command(OUTPUT ${tuned} DEPENDS ${profile} VERBATIM
                     COMMAND mpdata::tool merge ${profile} --tune --for-clang ${release} -o ${tuned})
  add_custom_target(${target}-memprofdata DEPENDS ${tuned})
  add_dependencies(${target} ${target}-memprofdata)

  string(TOLOWER --audit=${ARG_AUDIT} audit)
  string(TOLOWER --no-allocator=${ARG_NO_ALLOCATOR} no_allocator)
  string(TOLOWER --static=${ARG_STATIC} static)
  _mpdata_flags(compile_flags compile ${tuned} ${audit})
  _mpdata_flags(link_flags link ${audit} ${no_allocator} ${static})
  _mpdata_apply(${target} "${compile_flags}" "${link_flags}")
endfunction()
