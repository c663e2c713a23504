quadrel_room(domain SOURCES joint_engine.cpp USES engine)
