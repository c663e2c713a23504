# The engine's layers, from the bottom up.
foreach(layer
        core neighbour decomposition forces/pair forces/term forces/bonded forces/pme forces/external
        forces/solvation forces/bias forces/alchemy forces/grains constraints module integrate updaters collisions analysis minimise driver)
    add_subdirectory(${layer})
endforeach()
