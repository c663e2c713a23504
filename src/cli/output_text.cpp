#include <fmt/format.h>

#include "cli/output.hpp"

namespace quadrel::cli {

std::string as_text(const WrittenFile& file) {
    return fmt::format("Wrote {}\n", file.path.string());
}

std::string as_text(const WrittenReport& report) {
    return as_text(WrittenFile{"report", report.page});
}

std::string as_text(const RunResult& result) {
    return fmt::format("The results {}are in {}\n", result.ending == Ending::finished ? "" : "so far ",
                       result.folder.string());
}

std::string as_text(const Simulation& simulation, const InputEnergy& found) {
    const Energy& energy = found.energy;
    std::string text = fmt::format("Energy of {} atoms ({})\n", simulation.atoms(),
                                   simulation.units() == "md" ? "kJ/mol" : "reduced units");
    const auto add_term = [&](const std::string& name, double value) {
        text += fmt::format("  {:22}{:20.12g}\n", name, value);
    };
    for (const auto& [name, value] : energy.terms) add_term(name, value);
    add_term("total", energy.total);
    text += "Virial (the sum of r (x) f, without the tail correction)\n";
    for (const auto& row : energy.virial) text += fmt::format("  {:20.12g}\n", fmt::join(row, ""));
    if (!found.variables.empty()) text += "Variables\n";
    for (const auto& [name, value] : found.variables) add_term(name, value);
    if (!found.alchemy.empty()) {
        text += fmt::format("Alchemical states\n  {:>9}{:>9}{:>10}{:>16}{:>16}{:>16}\n", "coulomb", "vdw", "restraint",
                            "delta_u", "du_dcoulomb", "du_dvdw");
    }
    for (const AlchemicalState& state : found.alchemy) {
        text += fmt::format("  {:9g}{:9g}{:10g}{:16.8g}{:16.8g}{:16.8g}\n", state.coulomb, state.vdw, state.restraint,
                            state.delta_u, state.du_dcoulomb, state.du_dvdw);
    }
    return text;
}

std::string as_text(const Verification& verification) {
    std::string text = fmt::format("{:>5}  {:24}{:>9}{:>9}\n", "step", "quantity", "error", "limit");
    for (const Comparison& one : verification.comparisons) {
        text += fmt::format("{:5}  {:24}{:9.1e}{:9.0e}  {}\n", one.step, one.quantity, one.error, one.limit,
                            one.passed() ? "ok" : "FAILED");
    }
    return text + fmt::format("{} in {} precision {} with the reference.\n", verification.device,
                              verification.precision, verification.passed() ? "agrees" : "DOES NOT AGREE");
}

std::string as_text(const std::string& subject, const Benchmark& benchmark) {
    const std::string speed =
        benchmark.ns_per_day
            ? fmt::format("{:.2f} ns/day", *benchmark.ns_per_day)
            : fmt::format("{:.1f} million atom-steps/s", static_cast<double>(benchmark.atoms) / benchmark.us_per_step);
    std::string text = fmt::format("{} on {}, {} precision: {:.1f} us/step, {}\n", subject, benchmark.device,
                                   benchmark.precision, benchmark.us_per_step, speed);
    for (const TimedBlock& block : benchmark.blocks) {
        text +=
            fmt::format("  {} steps in {:.2f} s: {:.1f} us/step\n", block.steps, block.seconds, block.us_per_step());
    }
    if (const StepTraffic& sent = benchmark.traffic; benchmark.ranks > 1) {
        text += fmt::format(
            "  for each step, the first of {} ranks sends {:.0f} bytes in {:.3g} messages, and {:.0f} in {:.3g} "
            "collectives\n",
            benchmark.ranks, sent.bytes, sent.messages, sent.collective_bytes, sent.collectives);
    }
    return text;
}

std::string as_text(const std::string& name, const ultrasound::CallTimes& times) {
    return fmt::format("{} on {}, {} precision: {:.1f} us/call, {:.4g} billion terms/s\n  blocks: {:.1f} us/call\n",
                       name, times.device, times.precision, times.us_per_call, times.terms / times.us_per_call / 1000,
                       fmt::join(times.blocks, ", "));
}

std::string as_text(const ultrasound::BeamformResult& result) {
    std::string text = fmt::format("The image has {} values\n", fmt::join(result.shape, " x "));
    for (const std::filesystem::path& file : result.files) text += fmt::format("Wrote {}\n", file.string());
    return text;
}

std::string as_text(const std::vector<DeviceInfo>& devices) {
    std::string text;
    for (const DeviceInfo& device : devices) {
        text += fmt::format("{:11}{}{}\n", device.name, device.usable ? "" : "not usable: ", device.detail);
    }
    return text;
}

}  // namespace quadrel::cli
