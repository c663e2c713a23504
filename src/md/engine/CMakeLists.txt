# The engine's layers, from the bottom up.
foreach(layer
        core neighbour decomposition forces/pair forces/bonded forces/pme constraints integrate collisions analysis driver)
    add_subdirectory(${layer})
endforeach()
