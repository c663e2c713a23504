quadrel_room(model SOURCES box.cpp force_field.cpp labels.cpp molecules.cpp system.cpp term_geometry.cpp USES base)
