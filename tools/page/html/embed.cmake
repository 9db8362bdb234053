# Run as a script: puts the style sheet and the scripts into page.html, and writes the result to
# OUTPUT as C, cut in two where the profile goes.
set(folder ${CMAKE_CURRENT_LIST_DIR})
file(READ ${folder}/page.html page)

file(READ ${folder}/page.css style)
string(REPLACE "<link rel=\"stylesheet\" href=\"page.css\">" "<style>\n${style}</style>" page "${page}")
string(REGEX MATCHALL "[a-z_]+\\.js" scripts "${page}")
foreach(name IN LISTS scripts)
  file(READ ${folder}/${name} script)
  string(REPLACE "<script src=\"${name}\">" "<script>\n${script}" page "${page}")
endforeach()

string(REGEX MATCH "^(.*)PROFILE_GOES_HERE(.*)$" whole "${page}")
string(HEX "${CMAKE_MATCH_1}" head)
string(HEX "${CMAKE_MATCH_2}" tail)
file(WRITE ${OUTPUT} "/* Generated from tools/page/html. */\n")
foreach(part head tail)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${${part}}")
  file(APPEND ${OUTPUT} "const unsigned char page_${part}[] = {${bytes}0};\n")
endforeach()
