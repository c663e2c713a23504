// All of a system's collective variables and biases at one step, from the moments of their groups. One thread does
// this, on the device or in the reference.
#pragma once

#include "md/physics/variables/biases.kernel.h"
#include "md/physics/variables/gradients.kernel.h"

BEGIN_KERNELS

enum { MOST_VARIABLES = 32, MOST_BIASES = 32, SAMPLES_KEPT = 256 };

// A reading has the value of each variable, and then these.
enum {
    READING_BIAS,    // the energy of all biases
    READING_WORK,    // what the centres that pull have done so far
    READING_EXCESS,  // the bias of metadynamics less its offset; over kT, this is the logarithm of the sample's weight
    READING_EXTRAS
};

// In the array of the hills, the offset comes before the coefficients.
enum { HILL_OFFSET, HILL_COEFFICIENTS };

// Why the steps cannot go on with a variable.
enum { IN_RANGE, NEARS_HALF_BOX, OFF_THE_GRID };

typedef struct {
    uint variable_count;
    uint group_count;
    uint bias_count;
    uint hill_dimensions;  // zero with no metadynamics
    int64 sample_every;
    VariableParams variables[MOST_VARIABLES];
    HarmonicParams biases[MOST_BIASES];
    HillAxis hill_axes[2];
} VariableTable;

typedef struct {
    int64 step;  // the latest that has been evaluated
    double work;
    uint fault;  // IN_RANGE or another, at the last evaluation
    uint faulty_variable;
    double reading[(int)MOST_VARIABLES + READING_EXTRAS];
    double slopes[MOST_VARIABLES];  // of the bias energy, by each variable
} VariableState;

// Where the reading of a step that is sampled starts in the ring of samples.
FUNCTION uint sample_start(GLOBAL const VariableTable* table, int64 step) {
    return (uint)(step / table->sample_every % SAMPLES_KEPT) * (table->variable_count + READING_EXTRAS);
}

FUNCTION void note_fault(GLOBAL VariableState* state, uint fault, uint variable) {
    state->fault = fault;
    state->faulty_variable = variable;
}

// Adds the slopes of the harmonic biases to the state, and returns their energy. A centre does its work as it moves
// from one step's place to the next, while the atoms stand still.
FUNCTION double add_harmonic_biases(GLOBAL const VariableTable* table, int64 step, GLOBAL VariableState* state) {
    double energy = 0;
    for (uint index = 0; index < table->bias_count; ++index) {
        const HarmonicParams bias = table->biases[index];
        const double value = state->reading[bias.variable];
        const BiasResult result = harmonic_bias(bias, step, value);
        energy += result.energy;
        state->slopes[bias.variable] += result.slopes[0];
        if (bias.pulls && step > state->step)
            state->work += result.energy - harmonic_bias(bias, step - 1, value).energy;
    }
    return energy;
}

// The same for the bias of metadynamics.
FUNCTION double add_hills(GLOBAL const VariableTable* table, GLOBAL const double* hills, GLOBAL VariableState* state) {
    if (table->hill_dimensions == 0) return 0;
    GLOBAL const HillAxis* axes = table->hill_axes;
    const BiasResult result = grid_bias(axes[0], axes[1], hills + HILL_COEFFICIENTS, state->reading[axes[0].variable],
                                        state->reading[axes[1].variable]);
    for (uint axis = 0; axis < table->hill_dimensions; ++axis) {
        const uint variable = axes[axis].variable;
        state->slopes[variable] += axis == 0 ? result.slopes[0] : result.slopes[1];
        if (!lies_on(axes[axis], state->reading[variable])) note_fault(state, OFF_THE_GRID, variable);
    }
    return result.energy;
}

// A step may be evaluated many times: for a row of output, in a barostat's trial, and for the step itself. The first
// time is at the positions that the steps have led to, so only that one counts for the work and the samples.
FUNCTION void evaluate_variables(GLOBAL const VariableTable* table, GLOBAL const double* hills, Lattice box, int64 step,
                                 GLOBAL const GroupMoments* moments, GLOBAL GroupGradient* gradients,
                                 GLOBAL VariableState* state, GLOBAL double* samples) {
    const uint count = table->variable_count;
    state->fault = IN_RANGE;
    for (uint variable = 0; variable < count; ++variable) {
        const VariableValue found = measure_variable(table->variables[variable], box, moments, gradients);
        state->reading[variable] = found.value;
        state->slopes[variable] = 0;
        if (found.nears_half_box && table->variables[variable].is_biased) note_fault(state, NEARS_HALF_BOX, variable);
    }
    const double harmonic_energy = add_harmonic_biases(table, step, state);
    const double hill_energy = add_hills(table, hills, state);
    state->reading[count + READING_BIAS] = harmonic_energy + hill_energy;
    state->reading[count + READING_WORK] = state->work;
    state->reading[count + READING_EXCESS] = hill_energy - hills[HILL_OFFSET];

    if (step > state->step && step % table->sample_every == 0) {
        for (uint k = 0; k < count + READING_EXTRAS; ++k) samples[sample_start(table, step) + k] = state->reading[k];
    }
    state->step = step;
}

FUNCTION Vec3 bias_force_on(GLOBAL const GroupGradient* gradients, GLOBAL const VariableState* state,
                            GroupMember member, Vec3 position) {
    GLOBAL const GroupGradient* gradient = gradients + member.group;
    return -state->slopes[gradient->variable] * gradient_at(gradient, member, position);
}

END_KERNELS
