#include "md/engine/core/atom_fields.hpp"

#include <algorithm>

#include "md/engine/core/device_atoms.hpp"

namespace quadrel::md {

const AtomField& AtomFields::add_words(FieldSpec spec, std::uint32_t width) {
    QUADREL_ASSERT(spec.is_carried || spec.saved == FieldSpec::Saved::no);
    for (const AtomField& field : fields_) QUADREL_ASSERT(field.spec.name != spec.name);
    if (!atoms_.communicator().is_alone()) spec.index = FieldSpec::Index::local;
    fields_.push_back(
        {std::move(spec), width, atoms_.device().upload(std::vector<std::uint64_t>(width * atoms_.capacity()))});
    reserve();
    return fields_.back();
}

std::vector<const AtomField*> AtomFields::carried() const {
    std::vector<const AtomField*> some;
    for (const AtomField& field : fields_) {
        if (field.spec.is_carried) some.push_back(&field);
    }
    return some;
}

double AtomFields::bytes() const {
    std::size_t words = spare_.size();
    for (const AtomField& field : fields_) words += field.words.size();
    return static_cast<double>(words * sizeof(std::uint64_t));
}

void AtomFields::reserve() {
    for (AtomField& field : fields_) {
        atoms_.device().grow(field.words, field.width * atoms_.capacity());
        if (field.is_sorted()) atoms_.device().grow(spare_, field.width * atoms_.capacity());
    }
}

// The collective operations take one value for each atom, so on several ranks these two functions go through a record
// word by word.

std::vector<std::uint64_t> AtomFields::read_words(const AtomField& field) const {
    std::vector<std::uint64_t> words = field.words.read();
    if (field.is_by_id()) return words;

    const std::vector<std::uint32_t> ids = atoms_.ids();
    std::vector<std::uint64_t> share(field.width * atoms_.communicator().share_of(atoms_.id_count()).size());
    if (atoms_.communicator().is_alone()) {
        for (std::size_t atom = 0; atom < ids.size(); ++atom)
            std::copy_n(&words[atom * field.width], field.width, &share[std::size_t{ids[atom]} * field.width]);
        return share;
    }
    std::vector<std::uint64_t> column(ids.size());
    for (std::size_t word = 0; word < field.width; ++word) {
        for (std::size_t atom = 0; atom < ids.size(); ++atom) column[atom] = words[atom * field.width + word];
        for (std::size_t index = 0; const std::uint64_t value : atoms_.by_id(column))
            share[index++ * field.width + word] = value;
    }
    return share;
}

void AtomFields::write_words(const AtomField& field, const std::vector<std::uint64_t>& share) const {
    comm::Communicator& communicator = atoms_.communicator();
    QUADREL_ASSERT(share.size() == field.width * communicator.share_of(atoms_.id_count()).size());
    if (field.is_by_id()) return field.words.write(share);

    const std::vector<std::uint32_t> ids = atoms_.ids();
    std::vector<std::uint64_t> words(field.words.size());
    if (communicator.is_alone()) {
        for (std::size_t atom = 0; atom < ids.size(); ++atom)
            std::copy_n(&share[std::size_t{ids[atom]} * field.width], field.width, &words[atom * field.width]);
        return field.words.write(words);
    }
    std::vector<std::uint64_t> column(share.size() / field.width);
    for (std::size_t word = 0; word < field.width; ++word) {
        for (std::size_t index = 0; index < column.size(); ++index) column[index] = share[index * field.width + word];
        const std::vector<std::uint64_t> values = comm::fetch(communicator, column, atoms_.id_count(), ids);
        for (std::size_t atom = 0; atom < ids.size(); ++atom) words[atom * field.width + word] = values[atom];
    }
    field.words.write(words);
}

void AtomFields::carry_through(const std::function<void()>& reorder) const {
    std::vector<std::pair<const AtomField*, std::vector<std::uint64_t>>> kept;
    for (const AtomField* field : carried()) {
        if (!field->is_by_id()) kept.emplace_back(field, read_words(*field));
    }
    reorder();
    for (const auto& [field, share] : kept) write_words(*field, share);
}

void AtomFields::save(Snapshot& snapshot) const {
    QUADREL_ASSERT(snapshot.exact_restart.has_value());
    for (const AtomField& field : fields_) {
        if (field.spec.saved == FieldSpec::Saved::no) continue;
        AtomArrays& arrays =
            field.spec.saved == FieldSpec::Saved::with_state ? snapshot.fields : snapshot.exact_restart->fields;
        arrays[field.spec.name] = {field.width, read<double>(field)};
    }
}

void AtomFields::restore(const Snapshot& snapshot, bool is_exact) const {
    const std::size_t share = atoms_.communicator().share_of(atoms_.id_count()).size();
    const auto take_back = [&](const AtomField& field, const AtomArrays& arrays) {
        const auto found = arrays.find(field.spec.name);
        write(field, found != arrays.end() ? found->second.numbers : std::vector<double>(field.width * share));
    };
    for (const AtomField& field : fields_) {
        if (field.spec.saved == FieldSpec::Saved::with_state) take_back(field, snapshot.fields);
        if (field.spec.saved == FieldSpec::Saved::for_exact_restart && is_exact && snapshot.exact_restart)
            take_back(field, snapshot.exact_restart->fields);
    }
}

}  // namespace quadrel::md
