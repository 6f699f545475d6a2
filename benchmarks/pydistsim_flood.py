"""Run by PyDistSim's own interpreter: time its bundled flood on a square grid, and print JSON."""

import json
import sys
import time

from pydistsim import NetworkGenerator, Simulation
from pydistsim.demo_algorithms.broadcast import Flood

side, repeats = map(int, sys.argv[1:])
times = []
for _ in range(repeats):
    network = NetworkGenerator.generate_mesh_network(a=side, b=side)
    simulation = Simulation(network, algorithms=(Flood,), check_restrictions=False)
    start = time.perf_counter()
    simulation.run()
    times.append(time.perf_counter() - start)
informed = sum("information" in node.memory for node in network.nodes())
# Its flood sends on every edge of a node but the one that it first heard from.
messages = 2 * network.number_of_edges() - (informed - 1)
print(json.dumps({"seconds": min(times), "informed": informed, "messages": messages}))
