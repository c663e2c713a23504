#include "md/io/structure_reader.hpp"

#include "md/io/lammps/samples.hpp"
#include "support/input_matchers.hpp"
#include "support/scratch_folder.hpp"

namespace quadrel::md {
namespace {

using ::testing::HasSubstr;
using testing::refusal;

FileFormat identify(const char* name, std::string_view text) {
    testing::ScratchFolder folder;
    return identify_format(folder.write(name, text));
}

TEST(IdentifyFormat, GoesByContentBeforeName) {
    EXPECT_EQ(identify("salt.lmp", testing::lammps_data), FileFormat::lammps_data);
    EXPECT_EQ(identify("salt.lmp", testing::edited(testing::lammps_data, "three ions", "units real")),
              FileFormat::lammps_data);
    EXPECT_EQ(identify("data.setup", "# 3 atoms\nvariable x index 1\nread_data salt.lmp"), FileFormat::lammps_input);
    EXPECT_EQ(identify("in.argon", "1\nunits reduced\nAr 0 0 0"), FileFormat::xyz);
    EXPECT_EQ(identify("faulty.XYZ.gz", "two\n"), FileFormat::xyz);
    EXPECT_EQ(identify("a.top", "PSF EXT"), FileFormat::psf);
    EXPECT_EQ(identify("a.xyz", "216\n    1\n    1SOL     OW    1   0.126   1.624   1.679\n 2 2 2\n"), FileFormat::gro);
    EXPECT_EQ(identify("a.xyz", "; made by hand\n[ moleculetype ]\nSOL 2\n"), FileFormat::gromacs_topology);
    EXPECT_EQ(identify("a.rst7", "* title\n*\n    1\n    1    1 ALA  N      0.0 0.0 0.0 A 1 0.0\n"),
              FileFormat::charmm_coordinates);
}

TEST(IdentifyFormat, RefusesOtherFormatsByName) {
    EXPECT_THAT(refusal([] { identify("a.g96.gz", "x"); }), HasSubstr("(.g96) is not supported"));
    EXPECT_THAT(refusal([] { identify("dump.1", "ITEM: TIMESTEP"); }),
                HasSubstr("a LAMMPS dump file is not supported"));
    EXPECT_THAT(refusal([] { identify("notes", "hello"); }), HasSubstr("it reads XYZ"));
}

TEST(IdentifyFormat, KnowsOtherFormatsByTheirContentAlone) {
    using namespace std::string_view_literals;
    const std::vector<std::pair<std::string_view, const char*>> samples{
        {"\xDF\x65\xDF\x65\xDF\x65\xDF\x65\0\1\0\0"sv, "a GSD file"},
        {"T\0\0\0CORD\0\0\0\0"sv, "a DCD trajectory"},
        {"\0\0\x07\xCB\0\0\0\3"sv, "XTC trajectory"},
        {"\0\0\0\x0F\0\0\0\x0EVERSION 2023.1"sv, "a GROMACS run input"},
        {"LammpS RestartT\0\1\0\0\0"sv, "a LAMMPS restart file"},
        {"\1\2\0\0\0\0"sv, "binary data, in no format that Quadrel knows"},
        {"\xFF\xFE\x31\0\n\0"sv, "save the file as UTF-8"},
        {"2 water\n 1 O 0.0 0.0 0.0 1 2\n 2 H 0.9 0.0 0.0 2 1\n", "a Tinker XYZ file"},
        {"1\n20.0 20.0 20.0 90.0 90.0 90.0\n 1 Ar 0.0 0.0 0.0 1\n", "a Tinker XYZ file"},
        {"# a ligand\n@<TRIPOS>MOLECULE\n", "a Tripos MOL2 file"},
        {"data_1CRN\nloop_\n_atom_site.id\nATOM 1 N\n", "a CIF file"},
        {"297\n  OEChem\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n", "an SDF or MOL file"},
        {"Cu\n1.0\n2 0 0\n0 2 0\n0 0 2\nCu\n1\nDirect\n0 0 0\n", "a VASP POSCAR file"}};
    for (const auto& sample : samples) {
        EXPECT_THAT(refusal([&] { identify("a.xyz", sample.first); }), HasSubstr(sample.second));
    }
    EXPECT_EQ(identify("a.gro", "1\nProperties=id:I:1:species:S:1:pos:R:3:tag:I:1\n1 Ar 0.0 0.0 0.0 1"),
              FileFormat::xyz);
}

}  // namespace
}  // namespace quadrel::md
