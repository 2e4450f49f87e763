package spec

var topologies = Chapter{Number: 8, Title: "Topologies", File: "topologies", Rows: []Function{
	{
		Name: "Neighbor_allgather", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcount", Count), in("sendtype", Datatype), out("recvbuf", Buffer),
			in("recvcount", Count), in("recvtype", Datatype), in("comm", Comm),
		},
		Go: "allgather(coll.NeighborAllgather, data{sendbuf, sendcount, sendtype}, data{recvbuf, recvcount, recvtype}, comm, form{})",
	},
	{
		Name: "Neighbor_allgatherv", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcount", Count), in("sendtype", Datatype), out("recvbuf", Buffer),
			in("recvcounts", Count).array(""), in("displs", Displacement).array(""), in("recvtype", Datatype), in("comm", Comm),
		},
		Go: "allgatherv(coll.NeighborAllgatherv, data{sendbuf, sendcount, sendtype}, blocks{recvbuf, recvcounts, displs, recvtype}, comm, form{})",
	},
	{
		Name: "Neighbor_alltoall", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcount", Count), in("sendtype", Datatype), out("recvbuf", Buffer),
			in("recvcount", Count), in("recvtype", Datatype), in("comm", Comm),
		},
		Go: "alltoall(coll.NeighborAlltoall, data{sendbuf, sendcount, sendtype}, data{recvbuf, recvcount, recvtype}, comm, form{})",
	},
	{
		Name: "Neighbor_alltoallv", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcounts", Count).array(""), in("sdispls", Displacement).array(""),
			in("sendtype", Datatype), out("recvbuf", Buffer), in("recvcounts", Count).array(""),
			in("rdispls", Displacement).array(""), in("recvtype", Datatype), in("comm", Comm),
		},
		Go: "alltoallv(coll.NeighborAlltoallv, blocks{sendbuf, sendcounts, sdispls, sendtype}, blocks{recvbuf, recvcounts, rdispls, recvtype}, comm, form{})",
	},
	{
		Name: "Neighbor_alltoallw", Large: true, Collective: true,
		Params: []Param{
			in("sendbuf", Buffer), in("sendcounts", Count).array(""), in("sdispls", Aint).array(""),
			in("sendtypes", Datatype).array(""), out("recvbuf", Buffer), in("recvcounts", Count).array(""),
			in("rdispls", Aint).array(""), in("recvtypes", Datatype).array(""), in("comm", Comm),
		},
		Go: "alltoallv(coll.NeighborAlltoallv, typedBlocks{sendbuf, sendcounts, sdispls, sendtypes}, typedBlocks{recvbuf, recvcounts, rdispls, recvtypes}, comm, form{})",
	},
	{
		Name:   "Dims_create",
		Params: []Param{in("nnodes", Int), in("ndims", Int), inout("dims", Int).array("ndims")},
		Go:     "dimsCreate(nnodes, ndims, dims)",
	},
	{
		Name:   "Topo_test",
		Params: []Param{in("comm", Comm), out("status", TopologyType)},
		Go:     "topoTest(comm, status)",
	},
	{
		Name: "Cart_create",
		Params: []Param{
			in("comm_old", Comm), in("ndims", Int), in("dims", Int).array("ndims"), in("periods", Logical).array("ndims"),
			in("reorder", Logical), out("comm_cart", Comm),
		},
		Go: "cartCreate(comm_old, ndims, dims, periods, comm_cart)",
	},
	{
		Name: "Cart_map",
		Params: []Param{
			in("comm", Comm), in("ndims", Int), in("dims", Int).array("ndims"), in("periods", Logical).array("ndims"),
			out("newrank", Rank),
		},
		Go: "cartMap(comm, ndims, dims, periods, newrank)",
	},
	{
		Name:   "Cartdim_get",
		Params: []Param{in("comm", Comm), out("ndims", Int)},
		Go:     "cartdimGet(comm, ndims)",
	},
	{
		Name: "Cart_get",
		Params: []Param{
			in("comm", Comm), in("maxdims", Int), out("dims", Int).array("maxdims"), out("periods", Logical).array("maxdims"),
			out("coords", Int).array("maxdims"),
		},
		Go: "cartGet(comm, maxdims, dims, periods, coords)",
	},
	{
		Name:   "Cart_rank",
		Params: []Param{in("comm", Comm), in("coords", Int).array(""), out("rank", Rank)},
		Go:     "cartRank(comm, coords, rank)",
	},
	{
		Name:   "Cart_coords",
		Params: []Param{in("comm", Comm), in("rank", Rank), in("maxdims", Int), out("coords", Int).array("maxdims")},
		Go:     "cartCoords(comm, rank, maxdims, coords)",
	},
	{
		Name:   "Cart_shift",
		Params: []Param{in("comm", Comm), in("direction", Int), in("disp", Int), out("rank_source", Rank), out("rank_dest", Rank)},
		Go:     "cartShift(comm, direction, disp, rank_source, rank_dest)",
	},
	{
		Name:   "Cart_sub",
		Params: []Param{in("comm", Comm), in("remain_dims", Logical).array(""), out("newcomm", Comm)},
		Go:     "cartSub(comm, remain_dims, newcomm)",
	},
	{
		Name: "Graph_create",
		Params: []Param{
			in("comm_old", Comm), in("nnodes", Int), in("index", Int).array("nnodes"), in("edges", Int).array(""),
			in("reorder", Logical), out("comm_graph", Comm),
		},
		Go: "graphCreate(comm_old, nnodes, index, edges, comm_graph)",
	},
	{
		Name: "Graph_map",
		Params: []Param{
			in("comm", Comm), in("nnodes", Int), in("index", Int).array("nnodes"), in("edges", Int).array(""),
			out("newrank", Rank),
		},
		Go: "graphMap(comm, nnodes, index, edges, newrank)",
	},
	{
		Name:   "Graphdims_get",
		Params: []Param{in("comm", Comm), out("nnodes", Int), out("nedges", Int)},
		Go:     "graphdimsGet(comm, nnodes, nedges)",
	},
	{
		Name: "Graph_get",
		Params: []Param{
			in("comm", Comm), in("maxindex", Int), in("maxedges", Int), out("index", Int).array("maxindex"),
			out("edges", Int).array("maxedges"),
		},
		Go: "graphGet(comm, maxindex, maxedges, index, edges)",
	},
	{
		Name:   "Graph_neighbors_count",
		Params: []Param{in("comm", Comm), in("rank", Rank), out("nneighbors", Int)},
		Go:     "graphNeighborsCount(comm, rank, nneighbors)",
	},
	{
		Name:   "Graph_neighbors",
		Params: []Param{in("comm", Comm), in("rank", Rank), in("maxneighbors", Int), out("neighbors", Int).array("maxneighbors")},
		Go:     "graphNeighbors(comm, rank, maxneighbors, neighbors)",
	},
	{
		Name: "Dist_graph_create",
		Params: []Param{
			in("comm_old", Comm), in("n", Int), in("sources", Rank).array("n"), in("degrees", Int).array("n"),
			in("destinations", Rank).array(""), in("weights", Weights), in("info", Hints), in("reorder", Logical),
			out("comm_dist_graph", Comm),
		},
		Go: "distGraphCreate(comm_old, n, sources, degrees, destinations, weights, comm_dist_graph)",
	},
	{
		Name: "Dist_graph_create_adjacent",
		Params: []Param{
			in("comm_old", Comm), in("indegree", Int), in("sources", Rank).array("indegree"), in("sourceweights", Weights),
			in("outdegree", Int), in("destinations", Rank).array("outdegree"), in("destweights", Weights), in("info", Hints),
			in("reorder", Logical), out("comm_dist_graph", Comm),
		},
		Go: "distGraphCreateAdjacent(comm_old, indegree, sources, sourceweights, outdegree, destinations, destweights, comm_dist_graph)",
	},
	{
		Name:   "Dist_graph_neighbors_count",
		Params: []Param{in("comm", Comm), out("indegree", Int), out("outdegree", Int), out("weighted", Logical)},
		Go:     "distGraphNeighborsCount(comm, indegree, outdegree, weighted)",
	},
	{
		Name: "Dist_graph_neighbors",
		Params: []Param{
			in("comm", Comm), in("maxindegree", Int), out("sources", Rank).array("maxindegree"), out("sourceweights", Weights),
			in("maxoutdegree", Int), out("destinations", Rank).array("maxoutdegree"), out("destweights", Weights),
		},
		Go: "distGraphNeighbors(comm, maxindegree, sources, sourceweights, maxoutdegree, destinations, destweights)",
	},
}}
