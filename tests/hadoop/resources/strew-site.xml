<?xml version="1.0"?>
<configuration>
  <property>
    <name>dfs.block.replicator.classname</name>
    <value>strew.RackAwarePolicy</value>
  </property>
  <property>
    <name>dfs.block.placement.ec.classname</name>
    <value>strew.ErasureCodedPolicy</value>
  </property>
  <property>
    <name>dfs.namenode.fs-limits.min-block-size</name>
    <value>0</value>
  </property>
</configuration>
