<?xml version="1.0"?>
<trace-query-result>
<node xpath='//trace-toc[1]/run[1]/data[1]/table[1]'><schema name="time-profile"/>
<row><sample-time id="1">1000000</sample-time><thread id="2" fmt="Main Thread"/><thread-state id="3">Running</thread-state><weight id="4">1000000</weight><backtrace id="5"><frame id="6" name="parse(Text&amp;)" addr="0x100003e00"><binary id="7" name="app" path="/opt/app/app"/><source line="8"><path id="8">/opt/app/parse.cpp</path></source></frame><frame id="9" name="main" addr="0x100003f20"><binary ref="7"/></frame></backtrace></row>
<row><sample-time id="10">2000000</sample-time><thread ref="2"/><thread-state ref="3"/><weight ref="4"/><backtrace ref="5"/></row>
<row><sample-time id="11">3000000</sample-time><thread ref="2"/><thread-state ref="3"/><weight ref="4"/><backtrace id="12"><frame id="13" name="draw()" addr="0x100003d10"><binary ref="7"/></frame><frame ref="9"/></backtrace></row>
</node></trace-query-result>
