# Every header compiles alone and in either order, under an engine's flags and after its macros.
if(MSVC)
    return()
endif()

find_program(ORRERY_GCC g++)
find_program(ORRERY_CLANG clang++)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/include/Native/*.h")

set(sources "${CMAKE_CURRENT_SOURCE_DIR}/Surface.cpp")
function(add_source name)
    list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"\n")
    list(JOIN ARGN "" text)
    file(CONFIGURE OUTPUT "${name}.cpp" CONTENT "${text}")
    set(sources ${sources} "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp" PARENT_SCOPE)
endfunction()
foreach(header IN LISTS headers)
    cmake_path(GET header STEM name)
    add_source(${name} ${header})
endforeach()
add_source(Forward ${headers})
list(REVERSE headers)
add_source(Backward ${headers})

foreach(compiler IN ITEMS GCC CLANG)
    foreach(standard IN ITEMS 17 20)
        set(compile "${ORRERY_${compiler}}" -std=c++${standard} -fsyntax-only -I "${PROJECT_SOURCE_DIR}/include"
            -Wall -Wextra -Wpedantic -Wshadow -Wundef -Wconversion -Werror -fno-exceptions -fno-rtti)
        add_test(NAME Headers.${compiler}.Cpp${standard} COMMAND ${compile} -Wpadded -Wno-error=padded ${sources})
        # C++ may put a derived class's members in a record's hidden tail padding, where we would write over them.
        set_tests_properties(Headers.${compiler}.Cpp${standard} PROPERTIES FAIL_REGULAR_EXPRESSION "padding (struct )?size")
        add_test(NAME Headers.${compiler}.Cpp${standard}.AfterEngineMacros
                 COMMAND ${compile} -include "${CMAKE_CURRENT_SOURCE_DIR}/EngineMacros.h" ${sources})
        if(NOT ORRERY_${compiler})
            set_tests_properties(Headers.${compiler}.Cpp${standard} Headers.${compiler}.Cpp${standard}.AfterEngineMacros
                                 PROPERTIES DISABLED ON)
        endif()
    endforeach()
endforeach()
