quadrel_room(physics USES device model ranks)
