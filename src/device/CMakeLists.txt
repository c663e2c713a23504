find_path(QUADREL_CUDA_HEADERS nvrtc.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda PATH_SUFFIXES include)

quadrel_module(device
    SOURCES catalogue.cpp choice.cpp device.cpp kernel_cache.cpp named_range.cpp program.cpp spare_threads.cpp
            batch/argument_table.cpp batch/batch.cpp batch/meeting.cpp batch/merger.cpp
            cpu/cpu_device.cpp cpu/fourier.cpp cpu/peaks.cpu.cpp cpu/threads.cpp
            cuda/cubins.cpp cuda/exit_delay.cpp cuda/program_text.cpp
            opencl/opencl_device.cpp opencl/fourier.cpp opencl/queues.cpp
            profile/limits.cpp profile/peaks.cpp profile/profiler.cpp profile/rig.cpp
    USES kernel)
quadrel_embed(quadrel_device dialect kernel)
quadrel_embed(quadrel_device profile_kernels device/profile)
quadrel_embed(quadrel_device batch_kernels device/batch)
quadrel_simd(quadrel_device)
target_include_directories(quadrel_device SYSTEM PRIVATE "${QUADREL_OPENCL_HEADERS}" "${QUADREL_VKFFT_HEADERS}")
target_link_libraries(quadrel_device PRIVATE PkgConfig::FFTW)

# The back ends share few headers, and many names.
set_target_properties(quadrel_device PROPERTIES UNITY_BUILD OFF)

# VkFFT only writes kernels, in 30,000 lines that are slow to optimise. Its planner casts a number that is out
# of range, which would stop a sanitizer.
set_source_files_properties(opencl/fourier.cpp PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=float-cast-overflow")

if(QUADREL_CUDA_HEADERS)
    target_sources(quadrel_device PRIVATE cuda/compiler.cpp cuda/cuda_device.cpp cuda/fourier.cpp cuda/graphs.cpp
        cuda/stacking.cpp cuda/streams.cpp cuda/timer.cpp)
    target_include_directories(quadrel_device SYSTEM PRIVATE "${QUADREL_CUDA_HEADERS}")
else()
    message(STATUS "No CUDA headers found: building without the CUDA back end")
    target_sources(quadrel_device PRIVATE cuda/left_out.cpp)
endif()
