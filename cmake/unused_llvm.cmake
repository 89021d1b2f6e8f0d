# Keeps parts of LLVM out of `ferry` that no kernel needs, but that LLVM's own tables refer to. A linker
# script gives their entry points the address of left_out_of_llvm(), so the linker can drop all that
# only they reach. A name that LLVM does not have does no harm.

# These passes instrument programs, use profiles, or serve other languages or link-time optimization.
set(passes
    AddressSanitizerPass DataFlowSanitizerPass HWAddressSanitizerPass MemorySanitizerPass
    NumericalStabilitySanitizerPass SanitizerBinaryMetadataPass SanitizerCoveragePass ThreadSanitizerPass
    TypeSanitizerPass BoundsCheckingPass GCOVProfilerPass InstrProfilingLoweringPass MemProfilerPass
    MemProfUsePass MemProfContextDisambiguation PGOCtxProfFlatteningPass PGOCtxProfLoweringPass
    PGOIndirectCallPromotion PGOInstrumentationGen PGOInstrumentationUse PGOMemOPSizeOpt
    SampleProfileLoaderPass SampleProfileProbePass HotColdSplittingPass IROutlinerPass ModuleInlinerPass
    PartialInlinerPass FunctionImportPass LowerTypeTestsPass WholeProgramDevirtPass EmbedBitcodePass
    ObjCARCOptPass RewriteStatepointsForGC SandboxVectorizerPass AMDGPUSplitModulePass)
foreach(pass ${passes})
  string(LENGTH ${pass} length)
  foreach(unit 6Module 8Function)
    list(APPEND unused ${length}${pass}3runERNS_${unit}ERNS_15AnalysisManagerIS1_JEEE)
  endforeach()
endforeach()

# The C API generates code with the legacy pass manager.
foreach(machine 16GCNTargetMachine 17R600TargetMachine 16X86TargetMachine)
  list(APPEND unused "${machine}20buildCodeGenPipelineERNS_11PassManagerINS_6ModuleENS_15AnalysisManagerIS2_JEEEJEEE\
RNS_17raw_pwrite_streamEPS7_NS_15CodeGenFileTypeERKNS_19CGPassBuilderOptionEPNS_28PassInstrumentationCallbacksE")
endforeach()

# These are GlobalISel for AMD, Windows's debug format, a reader of profiles, and the compression of sections.
list(APPEND unused
     25AMDGPUInstructionSelector6selectERNS_12MachineInstrE
     13CodeViewDebugC1EPNS_10AsmPrinterE
     10sampleprof19SampleProfileReader6createENS_9StringRefERNS_11LLVMContextERNS_3vfs10FileSystemENS0_19FSDiscriminatorPassES2_
     11compression4zstd8compressENS_8ArrayRefIhEERNS_15SmallVectorImplIhEEib)

list(TRANSFORM unused REPLACE ".+" "_ZN4llvm\\0 = left_out_of_llvm")
set(script ${CMAKE_CURRENT_BINARY_DIR}/unused_llvm.ld)
file(CONFIGURE OUTPUT ${script} CONTENT "${unused};\n")
target_link_options(ferry PRIVATE ${script})
set_property(TARGET ferry APPEND PROPERTY LINK_DEPENDS ${script})
