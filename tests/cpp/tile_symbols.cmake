# Fails if the tile objects of one instruction set hold code that could run on a CPU without it: a global
# symbol that does not carry the set's name, which the linker could merge with another's, or an initialiser.
#
#   cmake -DNM=nm -DLEVEL=avx2 "-DOBJECTS=a.o;b.o" -P tile_symbols.cmake

execute_process(COMMAND ${NM} --defined-only ${OBJECTS} OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TWi] [^\n]+|_GLOBAL__sub_I[^\n]+" symbols "${listing}")
if(NOT symbols MATCHES "tiles_for")
  message(FATAL_ERROR "Found no tile table in ${OBJECTS}")
endif()

list(FILTER symbols EXCLUDE REGEX "[0-9]${LEVEL}|__clang_call_terminate")
if(symbols)
  list(JOIN symbols "\n" symbols)
  message(FATAL_ERROR "Symbols of the ${LEVEL} tiles that lack their tag:\n${symbols}")
endif()
