"""Starts the kernel, as `kernel.json` asks."""

from ipykernel.kernelapp import IPKernelApp

from bpl_kernel.kernel.kernel import ChambersKernel

IPKernelApp.launch_instance(kernel_class=ChambersKernel)
