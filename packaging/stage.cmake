# Finishes a package's files. libferry keeps its symbols, by which gdb finds the kernels.
set(root ${CPACK_TEMPORARY_DIRECTORY})
set(prefix ${root}${CPACK_PACKAGING_INSTALL_PREFIX})
# Nothing in the command unwinds its stack.
execute_process(COMMAND strip --remove-section=.eh_frame* ${prefix}/bin/ferry COMMAND_ERROR_IS_FATAL ANY)

file(GLOB public RELATIVE ${prefix} ${prefix}/bin/* ${prefix}/share/man/*/* ${prefix}/share/doc/*
     ${prefix}/lib/cmake/*)
foreach(file ${public})
  get_filename_component(folder ${root}/usr/${file} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(RELATIVE_PATH target ${folder} ${prefix}/${file})
  file(CREATE_LINK ${target} ${root}/usr/${file} SYMBOLIC)
endforeach()

# pkg-config does not follow a link to find its own folder.
file(READ ${prefix}/lib/pkgconfig/ferry.pc text)
string(REPLACE "/../..\n" "/../ferry\n" text "${text}")
file(WRITE ${root}/usr/lib/pkgconfig/ferry.pc "${text}")
