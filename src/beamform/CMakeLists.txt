quadrel_room(beamform
    SOURCES beamform.cpp beamformer.cpp bench.cpp
            display/doppler.cpp display/envelope.cpp display/pictures.cpp display/raster.cpp
            files/channel_data.cpp files/geometry_tables.cpp files/scan_file.cpp files/uff_file.cpp
            files/uff_reader.cpp files/uff_scans.cpp files/uff_waves.cpp
            model/apertures.cpp model/beam.cpp model/coverage.cpp model/firing_pattern.cpp model/geometry.cpp
            model/low_pass.cpp model/scan.cpp model/scan_check.cpp model/waves.cpp
            sum/bundles.cpp sum/delay_and_sum.cpp sum/echo_bounds.cpp sum/point_order.cpp sum/preparation.cpp
            sum/reference.cpp sum/sum_variants.cpp sum/tuned_sum.cpp sum/work_model.cpp
    USES base device)
quadrel_embed(quadrel_beamform beamform_kernels
    beamform/sum/bundle_sum.h beamform/sum/delay_and_sum.h beamform/sum/echoes.h beamform/sum/gpu_echoes.h
    beamform/sum/prepare.h beamform/sum/rounding.h beamform/sum/scan_rules.h)
quadrel_simd(quadrel_beamform sum/delay_and_sum.cpp)
