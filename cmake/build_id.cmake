# Writes OUTPUT, a C file that holds a hash of FILES and LLVM_VERSION.
set(hashes ${LLVM_VERSION})
foreach(file ${FILES})
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 id "${hashes}")
file(WRITE ${OUTPUT} "#include \"format/request.h\"\n\nconst char ferry_build_id[] = \"${id}\";\n")
