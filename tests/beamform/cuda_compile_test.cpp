#include "beamform/sum/summation.hpp"
#include "support/cuda_compiles.hpp"

namespace quadrel::ultrasound {
namespace {

class CudaCompilesBeamformer : public device::testing::CudaCompilerTest {};

TEST_F(CudaCompilesBeamformer, InEveryKindOfVariant) {
    expect_kernel(preparation_source(), "demodulate");
    for (const SumVariant& variant : {SumVariant{false, true, 2, 8, 2},
                                      {false, false, 1, 1, 16, false, false, true},
                                      {true, true, 4, 1, 1, true, true}}) {
        expect_kernel(sum_source(variant), "delay_and_sum");
    }
}

}  // namespace
}  // namespace quadrel::ultrasound
