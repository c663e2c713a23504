quadrel_room(report
    SOURCES columns.cpp frame_section.cpp last_frame.cpp portrait.cpp report.cpp run_record.cpp statistics.cpp
            thermo_sections.cpp trajectory_end.cpp
    USES run)
target_link_libraries(quadrel_report PRIVATE nlohmann_json::nlohmann_json)
