quadrel_room(model USES base)
