/**
 * The workloads, ported to Java for the collectors g1, zgc, shenandoah and parallel.
 *
 * <p>Only the work is here. The host, in harness/java, reads the parameters, starts the JVM in its
 * own process and takes every measurement, with the code that the C++ subjects use.
 *
 * <p>Each port makes the same objects as its C++ twin, each in the smallest form that Java has. The
 * host works out their sizes, so a change of a field here needs one there too.
 */
package tare;
