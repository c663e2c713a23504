#pragma once

#include "md/averages/average.hpp"

namespace quadrel::md {

/// The mean squared displacement and the self-intermediate scattering function Fs(k, t) = <cos k . d>, at lags that
/// grow geometrically, each as the mean over many time origins. A displacement d is counted about that of the centre of
/// mass.
std::unique_ptr<Average> make_relaxation(const System& system, const RelaxationRequest& request);

}  // namespace quadrel::md
