"""Facts about B3's best-known tickers, which price files do not carry."""

INDEXES = {"IBOV": "Ibovespa", "IFIX": "IFIX", "IDIV": "IDIV", "SMLL": "SMLL", "IBXX": "IBrX 100"}

ETFS = {
    "BBSD11": "BB ETF Dividendos",
    "BOVA11": "iShares Ibovespa",
    "BOVB11": "ETF Bradesco Ibovespa",
    "BOVV11": "It Now Ibovespa",
    "BRAX11": "iShares IBrX 100",
    "DIVO11": "It Now IDIV",
    "ECOO11": "iShares Carbono Eficiente",
    "FIND11": "It Now IFNC",
    "GOLD11": "Trend Ouro",
    "HASH11": "Hashdex Nasdaq Crypto",
    "IVVB11": "iShares S&P 500",
    "MATB11": "It Now IMAT",
    "NASD11": "Trend Nasdaq 100",
    "PIBB11": "It Now PIBB IBrX 50",
    "SMAC11": "It Now Small Caps",
    "SMAL11": "iShares Small Cap",
    "SPXI11": "It Now S&P 500",
    "XBOV11": "Caixa ETF Ibovespa",
    "XFIX11": "Trend IFIX",
    "XINA11": "Trend China",
}

# More tickers that end in 11 and are no FII, and so are taxed differently.
OTHER_ETFS = """
    5GTK11 ACWI11 AGRI11 ALUG11 ASIA11 AUVP11 B5P211 BBOI11 BBOV11 BDEF11 BDOM11 BITH11 BITI11
    BMMT11 BNDX11 BOVS11 BOVX11 BREW11 BTEK11 BXPO11 CHIP11 CMDB11 COIN11 CORN11 CRPT11 DEFI11
    DIVD11 DNAI11 DOLA11 DVER11 ELAS11 ESGB11 ESGD11 ESGE11 ESGU11 ETHE11 EURP11 GENB11 GOVE11
    HODL11 HTEK11 IB5M11 IBOB11 IMAB11 IRFM11 ISUS11 IWMI11 JOGO11 LFTS11 LVOL11 META11 MILL11
    NDIV11 NSDV11 QBTC11 QDFI11 QETH11 QQQI11 QSOL11 REVE11 SCVB11 SHOT11 SMAB11 SPXB11 SPXR11
    SPYI11 SVAL11 TECB11 TECK11 TRIG11 USAL11 USDB11 USTK11 UTEC11 VWRA11 WEB311 WRLD11 YDRO11
""".split()  # noqa: SIM905
OTHER_UNITS = ("BBTG11", "BRGE11", "CTAX11", "PPLA11", "RNEW11", "UBBR11")

_BY_SECTOR = {
    "agriculture": "AGRO BrasilAgro; SLCE SLC Agrícola; SMTO São Martinho",
    "construction": "CYRE Cyrela; DIRR Direcional; EZTC EZTEC; GFSA Gafisa; MRVE MRV; TEND Tenda",
    "consumer": "ABEV Ambev; ALPA Alpargatas; BEEF Minerva; BRFS BRF; JBSS JBS; "
    "MDIA M. Dias Branco; MRFG Marfrig; NATU Natura; NTCO Natura &Co",
    "education": "COGN Cogna; ESTC Estácio; KROT Kroton; YDUQ Yduqs",
    "finance": "B3SA B3; BBAS Banco do Brasil; BBDC Bradesco; BBSE BB Seguridade; BIDI Inter; "
    "BPAC BTG Pactual; BRBI BR Partners; BRSR Banrisul; BVMF BM&FBovespa; CIEL Cielo; "
    "CXSE Caixa Seguridade; IRBR IRB Brasil; ITSA Itaúsa; ITUB Itaú Unibanco; PSSA Porto Seguro; "
    "SANB Santander Brasil; SULA SulAmérica",
    "health": "FLRY Fleury; HAPV Hapvida; HYPE Hypera; QUAL Qualicorp; RADL Raia Drogasil; "
    "RDOR Rede D'Or",
    "industry": "EMBJ Embraer; EMBR Embraer; POMO Marcopolo; RAPT Randon; WEGE WEG",
    "materials": "BRAP Bradespar; BRKM Braskem; CMIN CSN Mineração; CSNA CSN; DTEX Duratex; "
    "DXCO Dexco; FIBR Fibria; GGBR Gerdau; GOAU Metalúrgica Gerdau; KLBN Klabin; SUZB Suzano; "
    "USIM Usiminas; VALE Vale",
    "oil": "BRDT BR Distribuidora; CSAN Cosan; OGXP OGX; PETR Petrobras; PRIO PRIO; RAIZ Raízen; "
    "RECV PetroReconcavo; UGPA Ultrapar; VBBR Vibra",
    "real_estate": "ALOS Allos; BRML BR Malls; IGTI Iguatemi; MULT Multiplan",
    "retail": "AMER Americanas; ARZZ Arezzo; ASAI Assaí; AZZA Azzas 2154; BHIA Casas Bahia; "
    "BTOW B2W; CRFB Carrefour Brasil; CVCB CVC; LAME Lojas Americanas; LREN Lojas Renner; "
    "MGLU Magazine Luiza; PCAR Pão de Açúcar; PETZ Petz; VIIA Via; VVAR Via Varejo",
    "technology": "CASH Méliuz; LWSA Locaweb; POSI Positivo; TOTS Totvs",
    "telecom": "OIBR Oi; TIMP TIM; TIMS TIM; VIVT Telefônica Brasil",
    "transport": "AZUL Azul; CCRO CCR; ECOR EcoRodovias; GOLL Gol; MOTV Motiva; MOVI Movida; "
    "RAIL Rumo; RENT Localiza; STBP Santos Brasil",
    "utilities": "ALUP Alupar; AXIA Axia Energia; CMIG Cemig; CPFE CPFL; CPLE Copel; CSMG Copasa; "
    "EGIE Engie Brasil; ELET Eletrobras; ENBR EDP Brasil; ENEV Eneva; ENGI Energisa; "
    "EQTL Equatorial; ISAE ISA Energia; SAPR Sanepar; SBSP Sabesp; TAEE Taesa; TIET AES Tietê; "
    "TRPL ISA CTEEP",
}

# Name and sector, by a ticker's first four characters.
COMPANIES = {
    entry[:4]: (entry[5:], sector)
    for sector, entries in _BY_SECTOR.items()
    for entry in entries.split("; ")
}

# Tickers that replaced one another share for share. The prices tell when.
RENAMES = (
    ("ARZZ3", "AZZA3"),
    ("BRDT3", "VBBR3"),
    ("BTOW3", "AMER3"),
    ("BVMF3", "B3SA3"),
    ("CCRO3", "MOTV3"),
    ("DTEX3", "DXCO3"),
    ("ELET3", "AXIA3"),
    ("ELET6", "AXIA6"),
    ("EMBR3", "EMBJ3"),
    ("ESTC3", "YDUQ3"),
    ("KROT3", "COGN3"),
    ("MRFG3", "MBRF3"),
    ("NATU3", "NTCO3"),
    ("RRRP3", "BRAV3"),
    ("TBLE3", "EGIE3"),
    ("TIMP3", "TIMS3"),
    ("TRPL4", "ISAE4"),
    ("VIIA3", "BHIA3"),
    ("VVAR3", "VIIA3"),
)

# Downloaded when B3's files cannot tell what was liquid at the time. They are all survivors.
FALLBACK_LIST = """
    ABEV3 B3SA3 BBAS3 BBDC4 BBSE3 BPAC11 BRAP4 CMIG4 COGN3 CPFE3 CSAN3 CSNA3 CYRE3 EGIE3 ENGI11
    EQTL3 FLRY3 GGBR4 HAPV3 HYPE3 ITSA4 ITUB4 KLBN11 LREN3 MGLU3 MRVE3 MULT3 PETR3 PETR4 PRIO3
    RADL3 RAIL3 RENT3 SANB11 SBSP3 SUZB3 TAEE11 TIMS3 TOTS3 UGPA3 USIM5 VALE3 VIVT3 WEGE3
    BOVA11 IVVB11 SMAL11 HGLG11 KNRI11 MXRF11 VISC11 XPML11
""".split()  # noqa: SIM905
