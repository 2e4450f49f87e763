// Package errkey holds the keys of gomca's error catalogue, which
// "mcainfo --errors" lists. Test for one with errors.Is(err, errkey.OFIGetinfo).
// A component from elsewhere adds its own with [mca.Define].
package errkey

import "github.com/gomca/gomca/mca"

// The frameworks and their plugins.
var (
	NoComponent    = mca.Define("no_component", mca.ErrSetup, "no component of a framework is usable, or one that was asked for is not")
	ComponentOpen  = mca.Define("component_open", mca.ErrSetup, "a component failed to open")
	ComponentStart = mca.Define("component_start", mca.ErrSetup, "a component failed to start")
	Mismatch       = mca.Define("mismatch", mca.ErrSetup, "two ranks differ in their release, or in the component that they selected")
	Unreachable    = mca.Define("unreachable", mca.ErrSetup, "no btl joins two ranks")
	Connect        = mca.Define("btl_connect", mca.ErrSetup, "a btl failed to make a link")
	PluginStart    = mca.Define("plugin_start", mca.ErrPlugin, "a plugin did not start, or did not answer")
	PluginDied     = mca.Define("plugin_died", mca.ErrPlugin, "a plugin process ended while it was needed")
	PluginHung     = mca.Define("plugin_hung", mca.ErrPlugin, "a plugin has blocked on the data path")
	BadFrame       = mca.Define("bad_frame", mca.ErrProtocol, "a peer or a plugin sent something malformed")
	Altered        = mca.Define("link_altered", mca.ErrProtocol, "the bytes of an encrypted link were altered between its ends")
	BadBuffer      = mca.Define("bad_buffer", mca.ErrTransfer, "the buffer of a message is not all valid memory")
	MatchBits      = mca.Define("match_bits", mca.ErrTransfer, "a communicator's number does not fit the fabric's match bits")
)

// The components that use libfabric.
var (
	OFILoad        = mca.Define("ofi_load", mca.ErrSetup, "libfabric could not be loaded")
	OFIGetinfo     = mca.Define("ofi_getinfo", mca.ErrSetup, "no libfabric provider offers what is needed")
	OFIOpenFabric  = mca.Define("ofi_openfabric", mca.ErrSetup, "libfabric failed to open the fabric")
	OFIOpenDomain  = mca.Define("ofi_opendomain", mca.ErrSetup, "libfabric failed to open the domain")
	OFIOpenEP      = mca.Define("ofi_openep", mca.ErrSetup, "libfabric failed to open an endpoint")
	OFIOpenCQ      = mca.Define("ofi_opencq", mca.ErrSetup, "libfabric failed to open a completion queue")
	OFIAVOpen      = mca.Define("ofi_avopen", mca.ErrSetup, "libfabric failed to open an address vector")
	OFIAVMap       = mca.Define("ofi_avmap", mca.ErrSetup, "libfabric refused the address of a peer")
	OFIBind        = mca.Define("ofi_bind", mca.ErrSetup, "libfabric failed to bind a resource to the endpoint")
	OFIEPEnable    = mca.Define("ofi_ep_enable", mca.ErrSetup, "libfabric failed to enable the endpoint")
	OFIGetname     = mca.Define("ofi_getname", mca.ErrSetup, "libfabric gave no address for the endpoint")
	OFIMRReg       = mca.Define("ofi_mrreg", mca.ErrSetup, "libfabric failed to register memory")
	OFITsend       = mca.Define("ofi_tsend", mca.ErrTransfer, "libfabric failed to send")
	OFITrecv       = mca.Define("ofi_trecv", mca.ErrTransfer, "libfabric failed to receive")
	OFIPeek        = mca.Define("ofi_peek", mca.ErrTransfer, "libfabric failed to look for a message")
	OFIPoll        = mca.Define("ofi_poll", mca.ErrTransfer, "libfabric's completion queue is broken")
	OFICancel      = mca.Define("ofi_cancel", mca.ErrTransfer, "libfabric failed to cancel a receive")
	OFIAgain       = mca.Define("ofi_again", mca.ErrTransfer, "libfabric answered \"try again\" for too long")
	OFIAVClose     = mca.Define("ofi_avclose", mca.ErrTeardown, "libfabric failed to close the address vector")
	OFIEPClose     = mca.Define("ofi_epclose", mca.ErrTeardown, "libfabric failed to close the endpoint")
	OFICQClose     = mca.Define("ofi_cqclose", mca.ErrTeardown, "libfabric failed to close the completion queue")
	OFIMRClose     = mca.Define("ofi_mrclose", mca.ErrTeardown, "libfabric failed to release registered memory")
	OFIDomainClose = mca.Define("ofi_domainclose", mca.ErrTeardown, "libfabric failed to close the domain")
	OFIFabricClose = mca.Define("ofi_fabricclose", mca.ErrTeardown, "libfabric failed to close the fabric")
)

// The components that use UCX.
var (
	UCXLoad       = mca.Define("ucx_load", mca.ErrSetup, "UCX could not be loaded")
	UCXConfig     = mca.Define("ucx_config", mca.ErrSetup, "UCX refused its settings")
	UCXInit       = mca.Define("ucx_init", mca.ErrSetup, "UCX failed to open its transports")
	UCXWorker     = mca.Define("ucx_worker", mca.ErrSetup, "UCX failed to make a worker")
	UCXAddress    = mca.Define("ucx_address", mca.ErrSetup, "UCX gave no address for a worker")
	UCXDescriptor = mca.Define("ucx_descriptor", mca.ErrSetup, "UCX gave no descriptor to sleep on")
	UCXMemMap     = mca.Define("ucx_mem_map", mca.ErrSetup, "UCX failed to register memory")
	UCXRkeyPack   = mca.Define("ucx_rkey_pack", mca.ErrSetup, "UCX failed to pack the key of the symmetric heap")
	UCXRkeyUnpack = mca.Define("ucx_rkey_unpack", mca.ErrSetup, "UCX refused the key of a peer's symmetric heap")
	UCXConnect    = mca.Define("ucx_connect", mca.ErrSetup, "UCX failed to make an endpoint to a peer")
	UCXSend       = mca.Define("ucx_send", mca.ErrTransfer, "UCX failed to send")
	UCXRecv       = mca.Define("ucx_recv", mca.ErrTransfer, "UCX failed to receive")
	UCXPut        = mca.Define("ucx_put", mca.ErrTransfer, "UCX failed to write a peer's memory")
	UCXGet        = mca.Define("ucx_get", mca.ErrTransfer, "UCX failed to read a peer's memory")
	UCXAtomic     = mca.Define("ucx_atomic", mca.ErrTransfer, "UCX failed an atomic operation")
	UCXFlush      = mca.Define("ucx_flush", mca.ErrTransfer, "UCX failed to complete earlier operations")
	UCXArm        = mca.Define("ucx_arm", mca.ErrTransfer, "UCX failed to prepare a worker for sleep")
	UCXDisconnect = mca.Define("ucx_disconnect", mca.ErrTeardown, "UCX failed to close an endpoint")
	UCXMemUnmap   = mca.Define("ucx_mem_unmap", mca.ErrTeardown, "UCX failed to release registered memory")
)

// The component bootstrap/pmix.
var (
	PMIxLoad = mca.Define("pmix_load", mca.ErrSetup, "libpmix could not be loaded")
	PMIxCall = mca.Define("pmix_call", mca.ErrSetup, "a request to the launcher's PMIx server failed")
)

// The component btl/ugni.
var (
	UGNIRDMA    = mca.Define("ugni_rdma", mca.ErrTransfer, "an RDMA transaction failed beyond recovery")
	UGNIRetries = mca.Define("ugni_retries", mca.ErrTransfer, "an RDMA transaction failed at every attempt")
	UGNIShort   = mca.Define("ugni_smsg", mca.ErrTransfer, "a short message failed at every attempt")
	UGNILookup  = mca.Define("ugni_lookup", mca.ErrTransfer, "the device could not find the descriptor of a finished transaction")
	UGNIQueue   = mca.Define("ugni_queue", mca.ErrTransfer, "the local completion queue has lost or invented an event")
)
